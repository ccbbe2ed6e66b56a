//! Reads KIF, the prefix notation of rule sheets, into trees. It knows no keyword.

use std::borrow::Cow;

use agon_core::{Diagnostic, RuleError, Span, Value};
use logos::Logos;

use crate::terms::MAX_DEPTH;
use crate::vocabulary::constant;

/// The deepest that parentheses may nest. It bounds every recursion over rule text.
const MAX_NESTING: usize = 200;

#[derive(Logos)]
#[logos(skip r"[\s\u{feff}\x1a]+")]
#[logos(skip(r";[^\r\n]*", allow_greedy = true))]
enum Token {
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[regex(r"[^\s();\x00-\x1f\x7f\u{feff}\u{fffd}]+")]
    Word,
}

#[derive(Debug)]
pub struct Expr<'a> {
    pub span: Span,
    pub form: Form<'a>,
}

#[derive(Debug)]
pub enum Form<'a> {
    Word(&'a str),
    List(Vec<Expr<'a>>),
}

impl<'a> Expr<'a> {
    /// The name and arguments of `name`, `(name)` or `(name arguments…)`.
    pub fn split(&self) -> Result<(&'a str, &[Expr<'a>]), RuleError> {
        let problem = match &self.form {
            Form::Word(word) => return Ok((word, &[])),
            Form::List(items) => match items.first().map(|first| &first.form) {
                Some(Form::Word(word)) if !word.starts_with('?') => return Ok((word, &items[1..])),
                Some(Form::Word(_)) => "a variable cannot follow `(`",
                Some(Form::List(_)) => "there is one pair of parentheses too many here",
                None => "these parentheses are empty",
            },
        };
        let error = Diagnostic::error(problem).at(self.span);
        Err(error.hint("a name comes first, as in `(cell 1 1 ?mark)`").into())
    }

    /// Like `split`, but `(name)` keeps its parentheses: to GDL's provers it is not `name`.
    pub fn term(&self) -> Result<(Cow<'a, str>, &[Expr<'a>]), RuleError> {
        Ok(match (self.split()?, &self.form) {
            ((name, []), Form::List(_)) => (format!("({name})").into(), &[]),
            ((name, arguments), _) => (name.into(), arguments),
        })
    }
}

/// All of a file's expressions.
pub fn read_all(text: &str) -> Result<Vec<Expr<'_>>, RuleError> {
    let mut tokens = Token::lexer(text);
    std::iter::from_fn(|| read(&mut tokens, MAX_NESTING).transpose()).collect()
}

/// The expression at the front of `text`, if there is one. It may be any term that rules can build.
pub fn read_first(text: &str) -> Result<Option<Expr<'_>>, RuleError> {
    read(&mut Token::lexer(text), MAX_DEPTH as usize + 1)
}

fn read<'a>(
    tokens: &mut logos::Lexer<'a, Token>,
    nesting: usize,
) -> Result<Option<Expr<'a>>, RuleError> {
    let mut open: Vec<(Span, Vec<Expr>)> = Vec::new();
    while let Some(token) = tokens.next() {
        let span =
            Span { file: 0, start: tokens.span().start as u32, end: tokens.span().end as u32 };
        let error = |message: String| Err(Diagnostic::error(message).at(span).into());
        let expr = match token {
            Ok(Token::Word) => Expr { span, form: Form::Word(tokens.slice()) },
            Ok(Token::Open) if open.len() == nesting => {
                return error(format!("parentheses nest more than {nesting} deep"));
            }
            Ok(Token::Open) => {
                open.push((span, Vec::new()));
                continue;
            }
            Ok(Token::Close) => match open.pop() {
                Some((start, items)) => Expr { span: start.to(span), form: Form::List(items) },
                None => return error("unbalanced parentheses: this `)` closes nothing".into()),
            },
            Err(()) => return error("this is not text; save the file as plain UTF-8".into()),
        };
        match open.last_mut() {
            Some((_, items)) => items.push(expr),
            None => return Ok(Some(expr)),
        }
    }
    let Some((start, _)) = open.first() else { return Ok(None) };
    let error = Diagnostic::error("unbalanced parentheses: this `(` is never closed").at(*start);
    Err(error.hint("a `)` is missing in the rule or fact that starts here").into())
}

/// The comment at the head of a sheet, without its semicolons and ruled lines.
pub fn heading(text: &str) -> String {
    let lines = text
        .trim_start_matches('\u{feff}')
        .trim_start()
        .lines()
        .map_while(|line| line.trim().strip_prefix(';'));
    let lines: Vec<&str> = lines.map(|line| line.trim_matches(';').trim()).collect();
    lines.join("\n").trim().to_owned()
}

/// The value that `expr` spells. A variable becomes a symbol that starts with `?`.
pub fn value_of(expr: &Expr) -> Result<Value, RuleError> {
    Ok(match expr.term()? {
        (word, []) => constant(&word),
        (name, parts) => {
            Value::Term(name.into(), parts.iter().map(value_of).collect::<Result<_, _>>()?)
        }
    })
}
