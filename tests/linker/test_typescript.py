import pytest

from onbar.core.diagnostics import Position
from tests.linker.packages import entry, places
from tests.linker.test_positions import first_frame


def test_types_are_erased(execute):
    main = """
      import type { Level } from "./types.ts";
      import type { Global } from "./globals.d.ts";
      import { type Side, Box, plain } from "./lib.ts";
      export type { Level } from "./types.ts";
      declare const outside: number;
      function first<T>(list: readonly T[], fallback?: T): T;
      function first<T>(this: void, list: readonly T[]): T { return list[0]!; }
      const double = (n: number):
        number => n * 2;
      log(first<number>([1]), double(2) as Level, new Box<Side>("long").value satisfies string, plain);
    """
    lib = """
      export type Side = "long" | "😀";
      export { plain } from "./plain.js";
      abstract class Base { abstract size(): number; declare kind: string }
      export class Box<T> extends Base implements Iterable<T> {
        private readonly value: T;
        public constructor(value: T) { super(); this.value = value; }
      }
    """
    types = 'import type { X } from "./main.ts"; export type Level = number; log("never run");'
    files = {"lib.ts": lib, "types.ts": types, "plain.js": "export const plain = 3;", "globals.d.ts": ""}
    assert execute({"main.ts": entry(main), **files})["lines"] == [[1, 4, "long", 3]]


def test_a_file_of_types_is_a_helper(link):
    linked = link({"main.ts": entry('import type { A } from "./a.ts";'), "a.ts": "export type A = 1;"})
    assert linked.roles == {"main.ts": "entry", "a.ts": "helper"}


def test_lines_and_columns_are_kept(execute):
    before = 'let a: "😀é" | number = 1; '
    ran = execute({"main.ts": entry(f"interface A {{\r\n  b: 1;\r\n}}\r\n{before}missing;")})
    assert first_frame(ran) == Position("main.ts", 4, len(before) + 1)


@pytest.mark.parametrize(
    ("line", "at", "words"),
    [
        ("enum Side { Long }", "enum", "as const"),
        ("export const enum Side { Long }", "export", "an enum"),
        ("namespace N { export const a = 1; }", "namespace", "a file of its own"),
        ("class A { constructor(private x: number) {} }", "private", "assign it in the constructor"),
        ("const a = <number>b;", "<", "value as Type"),
        ('import a = require("a");', "import", "use import {"),
        ("export = 1;", "export", "use import {"),
        ("const a = 1 + 1 as number * 2;", "1 + 1", "parentheses"),
        ("let a: = 1;", "=", "type expected"),
        ("@sealed class A {}", "@", "decorator"),
    ],
)
def test_syntax_that_cannot_be_erased(link, line, at, words):
    linked = link({"main.ts": entry(f"\n{line}")})
    assert places(linked) == [("syntax", "main.ts", 2, line.index(at) + 1)]
    assert words in str(linked.issues[0])


def test_a_type_imported_as_a_value_names_the_repair(link):
    linked = link({"main.ts": entry('import { A } from "./a.ts";'), "a.ts": "export interface A {}"})
    assert [issue.help for issue in linked.issues] == ["it is a type: bring it in with import type"]


def test_a_missing_file_of_types_is_refused(link):
    linked = link({"main.ts": entry('import type { A } from "./a.ts";')})
    assert places(linked) == [("missing-file", "main.ts", 1, 24)]
