"""Renders a design of student_designs.py in Lua or Rhai, plainly or in disguise."""

import re
from random import Random

from student_designs import Lines

# What a piece of pseudocode becomes in Lua and in Rhai.
WORDS = [
    (r"\b(abs|min|max)\(", r"math.\1(", r"\1("),
    (r"\bpush\(", "table.insert(", "PUSH("),
    (r"PUSH\((\w+), ", "", r"\1.push("),
    (r"\bpop\((\w+)\)", r"table.remove(\1)", r"\1.pop()"),
    (r"\bshift\((\w+)\)", r"table.remove(\1, 1)", r"\1.shift()"),
    (r"\blen\((\w+)\)", r"#\1", r"\1.len()"),
    (r"\bkey\((\w+)\)", r"\1", r"`${\1}`"),
    (r"\brandom\(", "math.random(", "rand(1, "),
    (r"\bmap\(\)", "{}", "#{}"),
    (r"\bFIRST\b", "1", "0"),
    (r" and ", " and ", " && "),
    (r" or ", " or ", " || "),
    (r" orelse ", " or ", " ?? "),
    (r"\bnot ", "not ", "!"),
    (r"!=", "~=", "!="),
    (r"\bnil\b", "nil", "()"),
    (r"^let ", "local ", "let "),
    (r"^fn (.*):$", r"function \1", r"fn \1 {"),
    (r"^for (\w+) in 1 to (.*):$", r"for \1 = 1, \2 do", r"for \1 in 1..=\2 {"),
    (r"^for (\w+) in (.*):$", r"for _, \1 in ipairs(\2) do", r"for \1 in \2 {"),
    (r"^if (.*):$", r"if \1 then", r"if \1 {"),
    (r"^elif (.*):$", r"elseif \1 then", r"} else if \1 {"),
    (r"^while (.*):$", r"while \1 do", r"while \1 {"),
]
DEAD_CODE = [
    ["let $unused = 0"],
    ["let $unused = 7", "$unused = $unused * 2 + 1"],
    ["if 1 > 2:", '  print("never")'],
    ["let $unused = list()", "if false:", "  push($unused, 1)"],
]


def lists(line: str, brackets: str) -> str:
    """Turns each `list(…)` into brackets."""
    while (start := line.rfind("list(")) >= 0:
        end = start + 5
        while line.count("(", start, end) > line.count(")", start, end):
            end += 1
        line = line[:start] + brackets[0] + line[start + 5 : end - 1] + brackets[1] + line[end:]
    return line


def translate(function: Lines, is_lua: bool) -> Lines:
    text: Lines = []
    depth = 0
    for line in [*function, ""]:
        code = lists(line.strip(), "{}" if is_lua else "[]")
        level = (len(line) - len(line.lstrip())) // 2
        for closed in range(depth, level + code.startswith("elif"), -1):
            text.append("  " * (closed - 1) + ("end" if is_lua else "}"))
        opens = code.endswith(":")
        depth = level + opens
        for pattern, lua, rhai in WORDS:
            code = re.sub(pattern, lua if is_lua else rhai, code)
        text.append("  " * level + code + ("" if is_lua or opens or not code else ";"))
    return text


def with_dead_code(function: Lines, random: Random) -> Lines:
    padded = function[:1]
    for line in function[1:]:
        if random.random() < 0.4 and not line.lstrip().startswith("elif"):
            indent = line[: len(line) - len(line.lstrip())]
            padded += [indent + dead for dead in random.choice(DEAD_CODE)]
        padded.append(line)
    return padded


def reformat(text: str, is_lua: bool, random: Random) -> str:
    """Joins and breaks lines, and adds comments."""
    comment = " -- my own idea\n" if is_lua else " /* my own idea */ "
    text = re.sub(r"\n *", lambda _: random.choice(["\n", "\n\t", " ", "\n\n", comment]), text)
    return re.sub(", ", lambda _: random.choice([",", ", ", ",\n    "]), text)


def render(
    design: list[Lines], is_lua: bool, random: Random, disguise: bool = False
) -> dict[str, str]:
    """A bot's files. Each call chooses new names. A disguise also shuffles the functions, adds
    dead code, changes the layout, and may move the functions of a Lua bot to another file."""
    ending, (*helpers, decide) = ".lua" if is_lua else ".rhai", design
    functions = [*(random.sample(helpers, len(helpers)) if disguise else helpers), decide]
    if disguise:
        functions = [with_dead_code(function, random) for function in functions]
    style = random.choice(["{}1", "my_{}", "the{}", "{}_v", "a_{}"])
    letters = "abcdefghijklmnopqrstuvwxyz"
    cipher = str.maketrans(letters, "".join(random.sample(letters, 26)) if disguise else letters)

    def name(match: re.Match[str]) -> str:
        is_usual = match[1] == "game" and not disguise
        return "game" if is_usual else style.format(match[1].translate(cipher))

    named = [[re.sub(r"\$(\w+)", name, line) for line in function] for function in functions]
    texts = ["\n".join(translate(function, is_lua)) + "\n" for function in named]
    files = {f"bot{ending}": "".join(texts)}
    if is_lua and helpers and random.random() < (0.6 if disguise else 0.1):
        moved = "|".join(re.findall(r"function (\w+)", "".join(texts[:-1])))
        texts = [re.sub(rf"\b({moved})\(", r"util.\1(", text) for text in texts]
        files = {
            "bot.lua": f'local util = require("util")\n{texts[-1]}',
            "util.lua": f"local util = {{}}\n{''.join(texts[:-1])}return util\n",
        }
    if disguise:
        return {path: reformat(text, is_lua, random) for path, text in files.items()}
    return files
