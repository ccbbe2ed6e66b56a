//! Parses transition rules.

use super::ast::{Rule, RuleKind};
use super::cursor::{Parsed, Parser, Token};

impl<'a> Parser<'a> {
    /// Rules with commas between them.
    pub fn block(&mut self) -> Parsed<Rule> {
        let start = self.peek(0);
        let mut rules = self.list(",", Self::rule)?;
        if rules.len() == 1 {
            return Ok(rules.remove(0));
        }
        Ok(Rule { span: self.since(start), kind: RuleKind::Block(rules) })
    }

    /// A block and the `end` of the construct that `opener` starts.
    pub fn body(&mut self, opener: Token<'a>) -> Parsed<Rule> {
        let body = self.block()?;
        self.eat(";");
        self.end(opener)?;
        Ok(body)
    }

    fn rule(&mut self) -> Parsed<Rule> {
        let start = self.peek(0);
        let kind =
            self.nested(
                |this| if this.sees_name(0) { this.simple_rule() } else { this.keyword_rule() },
            )?;
        Ok(Rule { span: self.since(start), kind })
    }

    fn simple_rule(&mut self) -> Parsed<RuleKind> {
        if self.sees("draw") && self.sees_name(1) && !self.peek(1).starts_line {
            self.advance();
            return self.call().map(RuleKind::Draw);
        }
        let call = self.call()?;
        if self.eat(":=") {
            return Ok(RuleKind::Update(call, self.expression()?));
        }
        let hint = match self.peek(0).text {
            "=" => "an update is written with `:=`; `=` compares",
            "." => "a record is updated as a whole, as in `p := (p.x + 1, p.y)`",
            "+=" | "-=" | "[" => return Err(self.unexpected("`:=`")),
            _ => return Ok(RuleKind::Call(call)),
        };
        Err(self.unexpected("`:=`").hint(hint).into())
    }

    fn keyword_rule(&mut self) -> Parsed<RuleKind> {
        let before = self.at;
        let opener = self.advance();
        Ok(match opener.text {
            "skip" => RuleKind::Block(Vec::new()),
            "if" => self.conditional_rule(opener)?,
            "case" => RuleKind::Case(self.case(opener, Self::block)?),
            "insert" | "remove" => {
                let inserts = opener.text == "insert";
                let element = self.expression()?;
                self.expect(if inserts { "into" } else { "from" })?;
                RuleKind::Member(inserts, element, self.call()?)
            }
            "let" => {
                let (bindings, mut body) = (self.bindings()?, self.body(opener)?);
                for (name, value) in bindings.into_iter().rev() {
                    body =
                        Rule { span: body.span, kind: RuleKind::Let(name, value, Box::new(body)) };
                }
                body.kind
            }
            "forall" => {
                let binders = self.binders()?;
                self.expect("do")?;
                RuleKind::Forall(binders, Box::new(self.body(opener)?))
            }
            "choose" => {
                let binders = self.binders()?;
                self.expect("do")?;
                let body = self.block()?;
                let none = self.eat("ifnone").then(|| self.block()).transpose()?;
                self.end(opener)?;
                RuleKind::Choose(binders, Box::new(body), none.map(Box::new))
            }
            "seq" => {
                let mut parts = vec![self.block()?];
                while self.eat(";") && !self.sees("end") {
                    parts.push(self.block()?);
                }
                self.end(opener)?;
                RuleKind::Seq(parts)
            }
            "while" => {
                let condition = self.expression()?;
                self.expect("do")?;
                RuleKind::While(condition, Box::new(self.body(opener)?))
            }
            _ => {
                self.at = before;
                let mut error = self.unexpected("a rule");
                if opener.text == "end" || opener.text.starts_with("else") {
                    error
                        .hints
                        .push("no comma follows the last rule, and `skip` does nothing".to_owned());
                }
                return Err(error);
            }
        })
    }

    fn conditional_rule(&mut self, opener: Token<'a>) -> Parsed<RuleKind> {
        let condition = self.expression()?;
        self.expect("then")?;
        let then = self.block()?;
        let start = self.peek(0);
        let otherwise = if self.eat("elseif") {
            let kind = self.nested(|this| this.conditional_rule(opener))?;
            Some(Rule { span: self.since(start), kind })
        } else {
            let otherwise = self.eat("else").then(|| self.block()).transpose()?;
            self.end(opener)?;
            otherwise
        };
        Ok(RuleKind::If(condition, Box::new(then), otherwise.map(Box::new)))
    }
}
