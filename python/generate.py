"""Writes the parts of the package that follow from the schema: schema.binpb, messages.py and methods.py.

The two modules hold only names, types and comments. protoc's own Python is not used: it is tied to a range of protobuf's
versions, and would clash with stubs that a program has made for itself.
"""

import importlib.util
import shutil
import subprocess
import sys
import textwrap

from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorSet

SCALARS = {
    Field.TYPE_STRING: "str",
    Field.TYPE_BOOL: "bool",
    Field.TYPE_DOUBLE: "float",
    Field.TYPE_INT32: "int",
    Field.TYPE_INT64: "int",
    Field.TYPE_UINT32: "int",
    Field.TYPE_UINT64: "int",
}
# The numbers by which a comment's path names the parts of a file.
MESSAGES, SERVICES, MEMBERS = 4, 6, 2

MESSAGES_HEAD = '''"""The API's messages. Generated from the schema."""

from __future__ import annotations

from datetime import datetime

from slurmlens.message import Aged, Message
'''
METHODS_HEAD = '''"""The API's methods. Generated from the schema."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Generator, Iterable
from datetime import datetime

from slurmlens import messages
from slurmlens.styles import AsyncListing, AsyncStyle, BlockingStyle, Listing
'''


def compile_schema(proto, image):
    """Tries grpcio-tools, which pip fetches for the build, and then the machine's protoc."""
    compilers = [[sys.executable, "-m", "grpc_tools.protoc"]] if importlib.util.find_spec("grpc_tools") else []
    compilers += [["protoc"]] if shutil.which("protoc") else []
    flags = [f"--proto_path={proto}", f"--descriptor_set_out={image}", "--include_imports", "--include_source_info"]
    for compiler in compilers:
        if subprocess.run([*compiler, *flags, "slurmlens/v1/slurmlens.proto"], check=False).returncode == 0:
            return FileDescriptorSet.FromString(image.read_bytes())
    raise RuntimeError(f"cannot compile the schema in {proto}: that needs grpcio-tools, or protoc 3.15 or later")


def short(type_name):
    return type_name.rpartition(".")[2]


def item_type(field, prefix=""):
    if field.type != Field.TYPE_MESSAGE:
        return SCALARS[field.type]
    return "datetime" if field.type_name == ".google.protobuf.Timestamp" else prefix + short(field.type_name)


def is_repeated(field):
    return field.label == Field.LABEL_REPEATED


def docstring(text, depth):
    text = text.replace("\\", "\\\\").replace('"', '\\"')
    return [textwrap.indent(f'"""{text}"""', "    " * depth)] if text else []


class Schema:
    def __init__(self, files):
        self.messages, self.methods, self.comments = {}, [], {}
        for file in files:
            if file.package == "slurmlens.v1":
                self._add(file)

    def _add(self, file):
        found = {tuple(place.path): " ".join(place.leading_comments.split()) for place in file.source_code_info.location}
        for i, message in enumerate(file.message_type):
            self.messages[message.name] = message
            self.comments[message.name] = found.get((MESSAGES, i), "")
            for j, field in enumerate(message.field):
                self.comments[message.name, field.name] = found.get((MESSAGES, i, MEMBERS, j), "")
        for i, service in enumerate(file.service):
            for j, method in enumerate(service.method):
                self.methods.append(method)
                self.comments[method.name] = found.get((SERVICES, i, MEMBERS, j), "")

    def attribute_type(self, message, field):
        for entry in message.nested_type:
            if entry.options.map_entry and entry.name == short(field.type_name):
                return f"dict[{item_type(entry.field[0])}, {item_type(entry.field[1])}]"
        if is_repeated(field):
            return f"list[{item_type(field)}]"
        return item_type(field) + (" | None" if field.proto3_optional or field.type == Field.TYPE_MESSAGE else "")

    def message_lines(self, message):
        lines = ["", "", f"class {message.name}({'Aged' if message.name == 'Snapshot' else 'Message'}):"]
        lines += docstring(self.comments[message.name] or f"{message.name} of the schema.", 1)
        for field in message.field:
            if field.name != "snapshot":  # Every Message has it.
                lines.append(f"    {field.name}: {self.attribute_type(message, field)}")
                lines += docstring(self.comments[message.name, field.name], 1)
        return lines

    def parameters(self, method):
        """What names the subject of a call may be given without a keyword."""
        fields = self.messages[short(method.input_type)].field
        types = {field.name: f"Iterable[{item_type(field)}]" if is_repeated(field) else item_type(field) for field in fields}
        listed = [f"{name}: {kind} | None = None" for name, kind in types.items()]
        if not fields or fields[0].name not in ("id", "ids", "name"):
            return ["*", *listed] if listed else []
        first = listed[0] if method.name.startswith("Watch") else f"{fields[0].name}: {types[fields[0].name]}"
        return [first, "*", *listed[1:]] if listed[1:] else [first]

    def shape(self, method):
        """The style's function, the types that it gives, and the field of the reply that it takes them from."""
        reply = self.messages[short(method.output_type)]
        content = [field for field in reply.field if field.name != "snapshot"]
        kind = "_stream" if method.server_streaming else "_one"
        if {"next_page_token", "has_more"} & {field.name for field in content}:
            items = next(field for field in content if is_repeated(field))
            return "_list", f"{item_type(items, 'messages.')}, messages.{reply.name}", items.name
        if len(content) == 1 and not is_repeated(content[0]):
            return kind, item_type(content[0], "messages."), content[0].name
        return kind, f"messages.{reply.name}", None

    def method_lines(self, method, is_async):
        request = self.messages[short(method.input_type)]
        kind, types, part = self.shape(method)
        returned = {
            "_one": types,
            "_list": f"AsyncListing[{types}]" if is_async else f"Listing[{types}]",
            "_stream": f"AsyncGenerator[{types}, None]" if is_async else f"Generator[{types}, None, None]",
        }[kind]
        name = "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in method.name)[1:]
        notes = [f"{field.name}: {note}" for field in request.field if (note := self.comments[request.name, field.name])]
        arguments = ", ".join(f'"{field.name}": {field.name}' for field in request.field)
        awaits = is_async and kind == "_one"
        return [
            "",
            f"    {'async ' * awaits}def {name}({', '.join(['self', *self.parameters(method)])}) -> {returned}:",
            *docstring("\n".join([self.comments[method.name], "", *notes]).strip(), 2),
            f'        result: {returned} = {"await " * awaits}self.{kind}("{method.name}", {{{arguments}}}, {part!r})',
            "        return result",
        ]


def generate(proto, folder):
    image = folder / "schema.binpb"
    files = compile_schema(proto, image)
    schema = Schema(files.file)

    lines = [line for message in schema.messages.values() for line in schema.message_lines(message)]
    (folder / "messages.py").write_text(MESSAGES_HEAD + "\n".join(lines) + "\n", encoding="utf-8")

    lines = []
    for head, is_async in (("BlockingMethods(BlockingStyle)", False), ("AsyncMethods(AsyncStyle)", True)):
        lines += ["", "", f"class {head}:", *(line for method in schema.methods for line in schema.method_lines(method, is_async))]
    (folder / "methods.py").write_text(METHODS_HEAD + "\n".join(lines) + "\n", encoding="utf-8")

    for file in files.file:
        file.ClearField("source_code_info")
    image.write_bytes(files.SerializeToString())
