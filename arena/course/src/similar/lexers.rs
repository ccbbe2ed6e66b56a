//! Splits source text into words, numbers and signs. A language is one [`Syntax`].

use std::ops::Range;

use agon_scripting::BotLanguage;
use logos::{Lexer, Logos};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    Text,
    Sign,
}

pub type Tokens = Vec<(TokenKind, Range<usize>)>;

/// Each list of words has spaces between them.
pub struct Syntax {
    pub tokens: fn(&str) -> Tokens,
    /// The words and signs that only stand between statements, or that can be left out.
    pub separators: &'static str,
    /// The other words that are no names.
    pub keywords: &'static str,
}

const LUA: Syntax = Syntax {
    tokens: tokens::<DashComments>,
    separators: "; do then end local",
    keywords: "and break else elseif false for function goto if in nil not or repeat return true \
               until while ipairs pairs math table string",
};
const ASM: Syntax = Syntax {
    tokens: tokens::<DashComments>,
    separators: "; do then end seq let",
    keywords: "agent and case choose derived dynamic else elseif exists false forall if ifnone \
               implies in insert mod module not or remove rule skip static true undef when while \
               with",
};
const RHAI: Syntax = Syntax {
    tokens: tokens::<SlashComments>,
    separators: "; { } let const private",
    keywords: "break continue do else false fn for if in loop return switch this true until while",
};
const C: Syntax = Syntax {
    tokens: tokens::<SlashComments>,
    separators: "; { } const constexpr static inline auto bool char double float int long short \
                 unsigned void",
    keywords: "break case class continue default do else enum false for if return sizeof struct \
               switch template this true typedef using while std",
};

pub fn syntax(language: BotLanguage) -> Option<&'static Syntax> {
    match language {
        BotLanguage::Lua => Some(&LUA),
        BotLanguage::Asm => Some(&ASM),
        BotLanguage::Rhai => Some(&RHAI),
        BotLanguage::C | BotLanguage::Cpp => Some(&C),
        BotLanguage::Wasm => None,
    }
}

/// Spaces and comments are left out. What matches no pattern is a sign.
fn tokens<T>(text: &str) -> Tokens
where
    T: for<'a> Logos<'a, Source = str, Extras = ()> + Into<Option<TokenKind>>,
{
    let kind = |token: Result<T, _>| token.map_or(Some(TokenKind::Sign), Into::into);
    T::lexer(text).spanned().filter_map(|(token, span)| Some((kind(token)?, span))).collect()
}

/// Goes on to behind the next `end`, or to the end of the text.
fn pass<'a, T: Logos<'a, Source = str>>(lexer: &mut Lexer<'a, T>, end: &str) {
    let rest: &str = lexer.remainder();
    lexer.bump(rest.find(end).map_or(rest.len(), |at| at + end.len()));
}

// A pattern for these would recurse once for each character in an unoptimised build.
fn pass_word<'a, T: Logos<'a, Source = str>>(lexer: &mut Lexer<'a, T>) {
    let rest: &str = lexer.remainder();
    lexer.bump(rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()));
}

/// Goes on to behind the closing quote, or else the end of the line.
fn pass_quoted<'a, T: Logos<'a, Source = str>>(lexer: &mut Lexer<'a, T>) {
    let (quote, rest): (&str, &str) = (lexer.slice(), lexer.remainder());
    let mut is_escaped = false;
    let end = rest.find(|c: char| {
        let ends = !is_escaped && (c == '\n' || quote.starts_with(c));
        is_escaped = !is_escaped && c == '\\';
        ends
    });
    lexer.bump(end.map_or(rest.len(), |at| at + 1));
}

/// Passes Lua's `[==[ … ]==]`, whose opening has just been read.
fn pass_long_brackets(lexer: &mut Lexer<'_, DashComments>) {
    let level = lexer.slice().matches('=').count();
    pass(lexer, &format!("]{}]", "=".repeat(level)));
}

fn pass_dash_comment(lexer: &mut Lexer<'_, DashComments>) {
    if lexer.slice() == "--" { pass(lexer, "\n") } else { pass_long_brackets(lexer) }
}

/// Lua and ASM.
#[derive(Logos)]
enum DashComments {
    #[regex(r"[ \t\r\n\x0b\x0c]+|\u{feff}")]
    #[regex(r"--(\[=*\[)?", pass_dash_comment)]
    Blank,
    #[regex(r"[A-Za-z_\u{c0}-\u{d7ff}]", pass_word)]
    Word,
    #[regex(r"[0-9][0-9A-Za-z_]*(\.[0-9]+)?")]
    Number,
    #[regex("[\"']", pass_quoted)]
    #[regex(r"\[=*\[", pass_long_brackets)]
    Text,
}

/// Rhai, C and C++.
#[derive(Logos)]
enum SlashComments {
    #[regex(r"[ \t\r\n\x0b\x0c\\]+|\u{feff}")]
    #[regex(r"//|#[ \t]*(include|pragma)", |lexer| pass(lexer, "\n"))]
    #[token("/*", |lexer| pass(lexer, "*/"))]
    Blank,
    #[regex(r"[A-Za-z_\u{c0}-\u{d7ff}]", pass_word)]
    Word,
    #[regex(r"[0-9][0-9A-Za-z_]*(\.[0-9]+)?")]
    Number,
    #[regex("[\"']", pass_quoted)]
    #[token("`", |lexer| pass(lexer, "`"))]
    Text,
}

macro_rules! same_kinds {
    ($($lexer:ident),*) => {$(
        impl From<$lexer> for Option<TokenKind> {
            fn from(token: $lexer) -> Option<TokenKind> {
                match token {
                    $lexer::Blank => None,
                    $lexer::Word => Some(TokenKind::Word),
                    $lexer::Number => Some(TokenKind::Number),
                    $lexer::Text => Some(TokenKind::Text),
                }
            }
        }
    )*};
}
same_kinds!(DashComments, SlashComments);
