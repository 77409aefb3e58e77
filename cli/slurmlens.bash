# Bash completion for slurmlens. It needs nothing from the bash-completion package.
# shellcheck shell=bash

# _slurmlens_offer WORD... offers those that match, as text: `compgen -W` would expand them.
# Reads `current` and `suffix` from the caller.
_slurmlens_offer() {
  local word
  for word; do
    [[ $word != "$current"* ]] || COMPREPLY+=("$before$word$suffix")
  done
}

# _slurmlens_ask ARGUMENT... offers the first column of a table from the daemon.
_slurmlens_ask() {
  local name
  while read -r name _ && [[ $name ]]; do
    name=${name%\*}     # The default partition.
    name=${name%%_\[*} # An array's pending tasks.
    [[ ! $name =~ ^[[:alnum:]_.+-]+$ ]] || _slurmlens_offer "$name"
  done < <(timeout 2 "${words[0]/#\~/$HOME}" "${server[@]}" "$@" 2>/dev/null | tail -n +2)
}

_slurmlens_files() {
  local files
  mapfile -t files < <(compgen -f -- "$current")
  _slurmlens_offer "${files[@]}"
  compopt -o filenames 2>/dev/null || true
}

# _slurmlens_value COMMAND FLAG fails if the flag takes no value.
_slurmlens_value() {
  local users
  if [[ $1 =~ ^(jobs|history|report|events)$ && $2 =~ ^(-[putjk]|--(partitions?|users?|states?|jobs|nodelist|kinds))$ ]]; then
    before=${current%"${current##*,}"} # These take lists.
    current=${current##*,}
  fi
  case $1/$2 in
    */-p | */--partition | */--partitions) _slurmlens_ask partitions ;;
    */--gpu-model) _slurmlens_ask gpus ;;
    */-G | */--gpus | */--total-gpus | */--gpus-per-node | */--gpus-per-task)
      suffix=:
      _slurmlens_ask gpus
      compopt -o nospace 2>/dev/null || true
      ;;
    */-u | */--user | */--users)
      mapfile -t users < <(compgen -u -- "$current")
      _slurmlens_offer "${users[@]}"
      ;;
    */--token-file | */--tls-ca | */--tls-cert | */--tls-key | */--cursor-file) _slurmlens_files ;;
    */--reservation) _slurmlens_ask reservations ;;
    jobs/-S | jobs/--sort) _slurmlens_offer id name user partition state priority gpus submit_time start_time ;;
    history/-[SE] | report/-[SE] | events/-S | */--since | history/--until | report/--until | */--at) _slurmlens_offer 1h 1d today yesterday ;;
    report/--by) _slurmlens_offer account user partition model node day ;;
    events/-k | events/--kinds)
      _slurmlens_offer job_{submitted,started,requeued,ended,near_limit,never_starts,gpus_unused} node_{down,drained,resumed} gap
      ;;
    */-j | */--jobs) _slurmlens_ask jobs --me ;;
    jobs/--nodelist | history/--nodelist | events/--nodelist) _slurmlens_ask nodes --all ;;
    */-s | */--sort) _slurmlens_offer name cpus memory gpus ;;
    */--until) _slurmlens_offer started finished ;;
    jobs/-t | history/-t | */--state | */--states)
      current=${current^^}
      _slurmlens_offer ALL PENDING RUNNING SUSPENDED COMPLETING COMPLETED CANCELLED FAILED TIMEOUT \
        NODE_FAIL PREEMPTED OUT_OF_MEMORY
      ;;
    */--server | */--search | */--timeout | */--reconnect | */-A | */--account | */--accounts) ;;
    */-[qnoOi] | */--qos | */--name | */--[fF]ormat | */--iterate | */--exec) ;;
    fit/-[cCNtx] | fit/--cpus* | fit/--mem* | fit/--ntasks* | fit/--nodes | fit/--nodelist) ;;
    fit/--gres | fit/--time | fit/--constraint | fit/--exclude) ;;
    *) return 1 ;;
  esac
}

_slurmlens() {
  local commands=(nodes gpus jobs history report job logs events wait job-status fit limits fairshare reservations unused partitions status)
  local line=${COMP_LINE:0:COMP_POINT} words current previous command='' server=() before='' suffix='' i
  COMPREPLY=()
  # COMP_WORDS is also split at colons, which an address has.
  read -ra words <<<"${line//=/ }"
  [[ $line != *[\ =] ]] || words+=('')
  current=${words[-1]}
  previous=${words[-2]}
  for ((i = 1; i < ${#words[@]} - 1; i++)); do
    if [[ ${words[i]} =~ ^--(server|token-file|tls-ca|tls-cert|tls-key)$ ]]; then
      server+=("${words[i]}" "${words[++i]}")
    elif [[ ${words[i]} == --tls ]]; then
      server+=(--tls)
    elif [[ ! $command && " ${commands[*]} " == *" ${words[i]} "* ]]; then
      command=${words[i]}
    fi
  done
  [[ ! $previous =~ ^-[avr]+(.)$ ]] || previous=-${BASH_REMATCH[1]} # As in -vp.
  ! _slurmlens_value "$command" "$previous" || return 0

  if [[ $current != -* ]]; then
    case $command in
      '') _slurmlens_offer "${commands[@]}" && return ;;
      job | logs | wait | job-status) _slurmlens_ask jobs --me && return ;;
      nodes) _slurmlens_ask nodes --all && return ;;
      fit) _slurmlens_files && return ;;
    esac
  fi
  _slurmlens_offer -h --help --server --json --token-file --tls --tls-ca --tls-cert --tls-key
  [[ $command ]] || _slurmlens_offer --version
  [[ $command =~ ^(wait|logs|events)$ ]] || _slurmlens_offer -w --watch
  case $command in
    '' | nodes) _slurmlens_offer -p --partition -u --user --gpu-model -a --all -s --sort --search -R --reasons --failing --since ;;
    gpus) _slurmlens_offer -p --partition -u --user --gpu-model -v --verbose -r --resources --freed ;;
    partitions) _slurmlens_offer --demand ;;
    jobs | history | events | report)
      _slurmlens_offer -p --partition --partitions -u --user --users --me -A --account --accounts
      ;;&
    jobs | history | events) _slurmlens_offer -j --jobs --nodelist --nodes ;;&
    report) _slurmlens_offer -S --since -E --until --by --csv ;;
    jobs | history) _slurmlens_offer -t --states --state -q --qos -n --name --noheader ;;&
    jobs) _slurmlens_offer -o --format -O --Format -l --long -r --array -i --iterate -a --all --local -S --sort --start ;;
    history) _slurmlens_offer -S --since -E --until -r --array --runs --at ;;
    job) _slurmlens_offer --at -r --array ;;
    logs) _slurmlens_offer -f --follow -e --stderr ;;
    events) _slurmlens_offer -k --kinds -S --since --last -f --follow --exec --cursor-file ;;
    wait) _slurmlens_offer --timeout --reconnect --until --fail-fast --me ;;
    fit)
      _slurmlens_offer -p --partition -u --user -G --gpus --total-gpus --cpus --gres --gpus-per-node \
        --gpus-per-task -N --nodes -n --ntasks --ntasks-per-node -c --cpus-per-task --cpus-per-gpu \
        --mem --mem-per-cpu --mem-per-gpu -t --time -C --constraint -A --account -q --qos \
        --reservation -x --exclude --nodelist --exclusive --srun --confirm
      ;;
    limits | fairshare) _slurmlens_offer -u --user -A --account -a --all ;;
    reservations) _slurmlens_offer -u --user ;;
    unused) _slurmlens_offer -p --partition -u --user --me -A --account --unmeasured ;;
  esac
}

complete -F _slurmlens slurmlens
