//! The tokens. Words that only start a declaration are not reserved, so games can use them as names.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s\u{feff}]+")]
pub enum Kind {
    #[regex(r"--[^\n]*", allow_greedy = true)]
    Comment,
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Word,
    #[regex(r"[0-9][0-9_]*")]
    Number,
    #[regex(r#""[^"\n]*""#)]
    Text,
    #[regex(r":=|\.\.|->|!=|<=|>=|[-+*/&=<>(){},;:.]")]
    Sign,
    /// Operators of other languages, which get a hint.
    #[regex(r"==|~=|<>|&&|\|\||//|\+=|-=")]
    Foreign,
    Unknown,
    EndOfFile,
}

pub const RESERVED: &[&str] = &[
    "and",
    "case",
    "choose",
    "do",
    "else",
    "elseif",
    "end",
    "exists",
    "false",
    "forall",
    "if",
    "ifnone",
    "implies",
    "in",
    "insert",
    "invariant",
    "let",
    "mod",
    "module",
    "not",
    "or",
    "remove",
    "seq",
    "skip",
    "subset",
    "then",
    "true",
    "undef",
    "when",
    "while",
    "with",
];

/// What to write instead of a list.
pub const NO_LISTS: &str = "there are no lists: use a set `{a, b}`, a tuple `(a, b)`, or a \
    function of the position, as in `dynamic bid(n : 1..10) : Int`";

/// What to write instead of something that other languages have.
pub fn instead_of(text: &str) -> Option<&'static str> {
    Some(match text {
        "==" => "write `=` to compare",
        "~=" | "<>" | "≠" => "write `!=`",
        "&&" => "write `and`",
        "||" | "|" => "write `or`",
        "!" => "write `not`",
        "%" => "write `mod`",
        "//" | "#" => "a comment starts with `--`",
        "+=" | "-=" => "write the whole update, as in `n := n + 1`",
        "[" | "]" => "arguments go in round brackets, as in `board(x, y)`",
        "\"" | "'" | "“" | "”" => "text goes between straight double quotes, on one line",
        "–" | "—" | "−" => "write `-` for minus, and `--` for a comment",
        _ => return None,
    })
}
