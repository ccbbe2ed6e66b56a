//! The parser's position among the tokens, and the wording of syntax errors.

use agon_core::{Diagnostic, Span};
use logos::Logos;

use super::ast::Name;
use super::token::{Kind, RESERVED, instead_of};

/// How deeply expressions and rules may nest. A chain such as `a + b + c` nests once per link.
const MAX_NESTING: usize = 500;

pub type Parsed<T> = Result<T, Box<Diagnostic>>;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    pub line: u32,
    pub starts_line: bool,
    /// How far the token's line is indented.
    pub indent: u32,
}

pub struct Parser<'a> {
    pub tokens: Vec<Token<'a>>,
    comments: Vec<Token<'a>>,
    pub at: usize,
    pub depth: usize,
    /// In `let x = … in`, the word `in` ends the expression.
    pub stop_at_in: bool,
    /// The first construct that was closed by an `end` further left than itself.
    pub stole_end: Option<Token<'a>>,
}

impl<'a> Parser<'a> {
    pub fn new(file: u32, text: &'a str) -> Parser<'a> {
        let (mut tokens, mut comments) = (Vec::new(), Vec::new());
        let (mut line, mut indent, mut previous_end) = (0, 0, 0);
        let lexed =
            Kind::lexer(text).spanned().chain([(Ok(Kind::EndOfFile), text.len()..text.len())]);
        for (kind, range) in lexed {
            let gap = &text[previous_end..range.start];
            let starts_line = previous_end == 0 || gap.contains('\n');
            if starts_line {
                line += gap.matches('\n').count() as u32;
                let margin = gap.rsplit('\n').next().unwrap_or(gap);
                indent = margin.chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
            }
            previous_end = range.end;
            let span = Span { file, start: range.start as u32, end: range.end as u32 };
            let kind = kind.unwrap_or(Kind::Unknown);
            let token = Token { kind, text: &text[range], span, line, starts_line, indent };
            if kind == Kind::Comment { &mut comments } else { &mut tokens }.push(token);
        }
        Parser { tokens, comments, at: 0, depth: 0, stop_at_in: false, stole_end: None }
    }

    pub fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek(0);
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        token
    }

    pub fn sees(&self, text: &str) -> bool {
        self.peek(0).text == text
    }

    pub fn sees_name(&self, ahead: usize) -> bool {
        let token = self.peek(ahead);
        token.kind == Kind::Word && !RESERVED.contains(&token.text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let seen = self.sees(text);
        if seen {
            self.advance();
        }
        seen
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    pub fn name(&mut self) -> Parsed<Name> {
        if !self.sees_name(0) {
            let mut error = self.unexpected("a name");
            if self.peek(0).kind == Kind::Word {
                error.hints.push(format!("`{}` is a reserved word", self.peek(0).text));
            }
            return Err(error);
        }
        Ok(self.advance().name())
    }

    pub fn number(&mut self) -> Parsed<i64> {
        if self.peek(0).kind != Kind::Number {
            return Err(self.unexpected("a number"));
        }
        let token = self.advance();
        token.text.replace('_', "").parse().map_err(|_| {
            let error = Diagnostic::error("this number is too large").at(token.span);
            error.hint(format!("integers go up to {}", i64::MAX)).into()
        })
    }

    pub fn text(&mut self) -> Parsed<String> {
        if self.peek(0).kind != Kind::Text {
            return Err(self.unexpected("a text in double quotes"));
        }
        Ok(self.advance().text.trim_matches('"').to_owned())
    }

    /// One or more items with `separator` between them.
    pub fn list<T>(
        &mut self,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Items with commas, after an opening bracket and up to and including `close`.
    pub fn bracketed<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && !self.sees(close) {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    /// From `start` to the last token that was read.
    pub fn since(&self, start: Token<'_>) -> Span {
        start.span.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    /// Counts one more level of nesting, until the enclosing [`Parser::nested`] ends.
    pub fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            let error = Diagnostic::error(format!("this is nested more than {MAX_NESTING} deep"));
            return Err(error.at(self.peek(0).span).hint("give a part of it a name").into());
        }
        Ok(())
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let parsed = self.deepen().and_then(|()| crate::with_stack(|| parse(self)));
        self.depth = depth;
        parsed
    }

    /// Reads the `end` of the construct that starts with `opener`.
    pub fn end(&mut self, opener: Token<'a>) -> Parsed<()> {
        let token = self.peek(0);
        if self.eat("end") {
            if token.starts_line && token.indent < opener.indent {
                self.stole_end.get_or_insert(opener);
            }
            return Ok(());
        }
        let is_inside =
            token.kind != Kind::EndOfFile && (!token.starts_line || token.indent > opener.indent);
        if is_inside && self.stole_end.is_none() {
            let mut error = self.unexpected(&format!("`,` or the `end` of the `{}`", opener.text));
            if self.tokens[self.at.saturating_sub(1)..].iter().take(2).any(|near| near.text == ";")
            {
                let hint = "commas join rules that fire together; `;` belongs in `seq A; B end`";
                error.hints.push(hint.to_owned());
            } else if token.starts_line && token.kind == Kind::Word {
                error.hints.push("rules that fire together have commas between them".to_owned());
            }
            return Err(error);
        }
        let opener = self.stole_end.unwrap_or(opener);
        let error =
            Diagnostic::error(format!("this `{}` has no `end`", opener.text)).at(opener.span);
        let mut hint = format!("add `end` where the `{}` stops", opener.text);
        if self.tokens[..self.at]
            .array_windows()
            .rev()
            .take(200)
            .any(|[word, next]| word.text == "else" && next.text == "if" && !next.starts_line)
        {
            hint += "; `else if` needs an `end` of its own, and `elseif` does not";
        }
        Err(error.label(token.span, "it is still open here").hint(hint).into())
    }

    pub fn unexpected(&self, wanted: &str) -> Box<Diagnostic> {
        let token = self.peek(0);
        let found = match token.kind {
            Kind::EndOfFile => "the end of the file".to_owned(),
            _ => format!("`{}`", token.text.chars().take(40).collect::<String>()),
        };
        let mut error =
            Diagnostic::error(format!("expected {wanted}, found {found}")).at(token.span);
        let first = &token.text[..token.text.ceil_char_boundary(1)];
        let culprit = if token.kind == Kind::Unknown { first } else { token.text };
        error.hints.extend(instead_of(culprit).map(str::to_owned));
        Box::new(error)
    }

    /// The comment lines right above `token`, or else the comment at the end of its line.
    pub fn doc(&self, token: Token<'_>) -> String {
        let below = self.comments.partition_point(|comment| comment.line < token.line);
        let adjoins = |(distance, comment): &(u32, &Token<'_>)| {
            comment.starts_line && comment.line + distance == token.line
        };
        let above = (1..).zip(self.comments[..below].iter().rev()).take_while(adjoins).count();
        let beside = self.comments.get(below).filter(|comment| comment.line == token.line);
        let comments = beside.map_or(&self.comments[below - above..below], std::slice::from_ref);
        let lines: Vec<&str> =
            comments.iter().map(|c| c.text.trim_start_matches('-').trim()).collect();
        lines.join("\n")
    }
}

impl Token<'_> {
    pub fn name(self) -> Name {
        Name { text: self.text.to_owned(), span: self.span }
    }
}
