//! Parses scenarios. The words of their parts are keywords only where a part can start.

use agon_core::Play;

use super::ast::{DeclarationKind, ScenarioPart};
use super::cursor::{Parsed, Parser, Token};

impl<'a> Parser<'a> {
    pub(super) fn scenario(&mut self, opener: Token<'a>) -> Parsed<DeclarationKind> {
        let title = self.text()?;
        let setting = |this: &mut Self| {
            let name = this.name()?.text;
            this.expect("=")?;
            let sign = if this.eat("-") { "-" } else { "" };
            Ok((name, format!("{sign}{}", this.advance().text)))
        };
        let settings = if self.eat("with") { self.list(",", setting)? } else { Vec::new() };
        let mut parts = Vec::new();
        while !self.sees("end") {
            let start = self.peek(0);
            if self.eat("given") {
                parts.push(ScenarioPart::Given(self.block()?));
            } else if self.eat("expect") {
                self.expectations(&mut parts)?;
            } else if self.eat("move") {
                let moves = self.list(",", Self::expression)?;
                parts.push(ScenarioPart::Move(self.since(start), moves));
            } else if self.eat("step") {
                parts.push(ScenarioPart::Move(start.span, Vec::new()));
            } else if self.eat("play") {
                self.bots_part(start, &mut parts)?;
            } else {
                return Err(self.unexpected("`given`, `move`, `step`, `expect`, `play` or `end`"));
            }
        }
        self.end(opener)?;
        Ok(DeclarationKind::Scenario { title, settings, parts })
    }

    fn expectations(&mut self, parts: &mut Vec<ScenarioPart>) -> Parsed<()> {
        parts.extend(self.list(",", Self::expression)?.into_iter().map(ScenarioPart::Expect));
        Ok(())
    }

    /// `play red against greedy within 9 steps`, and the rest of the scenario.
    fn bots_part(&mut self, start: Token<'a>, parts: &mut Vec<ScenarioPart>) -> Parsed<()> {
        let mut play = Play { seat: self.name()?.text, steps: 1, ..Play::default() };
        let mut has_length = false;
        loop {
            if play.against.is_none() && self.eat("against") {
                play.against = Some(self.name()?.text);
            } else if !has_length && (self.sees("for") || self.sees("within")) {
                (has_length, play.within) = (true, self.advance().text == "within");
                play.steps = self.number()?.try_into().unwrap_or(u32::MAX);
                if !self.eat("step") {
                    self.expect("steps")?;
                }
            } else {
                break;
            }
        }
        play.span = self.since(start);
        let at = parts.len();
        while !self.sees("end") {
            let start = self.peek(0);
            if self.eat("expect") {
                play.has_expectations = true;
                self.expectations(parts)?;
            } else if self.eat("allow") || self.eat("forbid") {
                play.restricts_moves = true;
                let (moves, allows) = (self.list(",", Self::expression)?, start.text == "allow");
                parts.push(ScenarioPart::Restrict { span: self.since(start), allows, moves });
            } else {
                return Err(self.unexpected("`expect`, `allow`, `forbid` or `end` after `play`"));
            }
        }
        parts.insert(at, ScenarioPart::Play(play));
        Ok(())
    }
}
