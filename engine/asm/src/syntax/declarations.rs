//! Parses a module and its declarations. After a mistake it goes on at the next declaration.

use agon_core::{Diagnostic, closest};

use super::ast::{Declaration, DeclarationKind as Kind, Module, Name, Parameter};
use super::cursor::{Parsed, Parser, Token};
use super::token;

const KEYWORDS: &[&str] = &[
    "action",
    "after",
    "agent",
    "controlled",
    "derived",
    "dynamic",
    "fuel",
    "guess",
    "hidden",
    "init",
    "invariant",
    "observer",
    "override",
    "param",
    "private",
    "public",
    "scenario",
    "seats",
    "static",
    "type",
    "use",
    "visible",
];

impl<'a> Parser<'a> {
    pub fn module(mut self, errors: &mut Vec<Diagnostic>) -> Module {
        let opener = self.peek(0);
        let texts = self.tokens.iter().filter(|token| token.kind == token::Kind::Text);
        let texts = texts.map(|token| token.text.trim_matches('"').to_owned()).collect();
        let mut module = Module { doc: self.doc(opener), texts, ..Module::default() };
        match self.expect("module").and_then(|()| self.name()) {
            Ok(name) => module.name = name,
            Err(error) => {
                errors
                    .push(error.hint("an ASM file starts with `module Name` and stops with `end`"));
                module.skipped.push(String::new());
                return module;
            }
        }
        let last = self.tokens.len() - 1;
        while self.at < last && !(self.sees("end") && self.at + 1 == last) && errors.len() < 100 {
            let start = self.at;
            if let Err(error) = self.item(&mut module) {
                errors.push(*error);
                self.skip_declaration(start, &mut module);
            }
        }
        module.end = self.peek(0).span;
        if module.skipped.is_empty()
            && let Err(error) = self.end(opener)
        {
            errors.push(*error);
        }
        module
    }

    /// Goes to the next line that is indented no further than the declaration at `start`.
    fn skip_declaration(&mut self, start: usize, module: &mut Module) {
        let indent = self.tokens[start].indent;
        self.at = start;
        self.stole_end = None;
        loop {
            module.skipped.push(self.advance().text.to_owned());
            let next = self.peek(0);
            let starts = self.sees_name(0) || self.sees("invariant");
            if next.kind == token::Kind::EndOfFile
                || next.starts_line && next.indent <= indent && starts
            {
                return;
            }
        }
    }

    /// Whether the next word is this keyword, and not a function that is so called.
    fn keyword(&mut self, word: &str) -> bool {
        let is_defined = matches!(self.peek(1).text, "=" | "(" | ":" | ":=");
        (!is_defined || word == "invariant") && self.eat(word)
    }

    fn item(&mut self, module: &mut Module) -> Parsed<()> {
        let start = self.peek(0);
        if self.keyword("use") {
            module.uses.extend(self.list(",", Self::name)?);
            return Ok(());
        }
        let overrides = self.keyword("override");
        let public = !self.keyword("private") && self.keyword("public");
        let hidden = self.keyword("hidden");
        let (name, kind) = self.declaration()?;
        self.eat(";");
        let doc = self.doc(start);
        module.declarations.push(Declaration {
            name,
            doc,
            public: public || hidden,
            hidden,
            overrides,
            kind,
        });
        Ok(())
    }

    fn declaration(&mut self) -> Parsed<(Name, Kind)> {
        let opener = self.peek(0);
        if !KEYWORDS.contains(&opener.text) || !self.keyword(opener.text) {
            return self.definition(false);
        }
        let kind = match opener.text {
            "param" => {
                let name = self.name()?;
                self.expect(":")?;
                let ty = self.ty()?;
                self.expect("=")
                    .map_err(|error| error.hint("a parameter needs a default value"))?;
                return Ok((name, Kind::Param { ty, default: self.expression()? }));
            }
            "type" => return self.type_declaration(),
            "dynamic" | "controlled" => return self.stored(opener.text == "controlled"),
            "static" | "derived" | "action" => return self.definition(opener.text == "static"),
            "agent" => return self.agent(opener),
            "visible" => return self.visibility(),
            "seats" => self.seats()?,
            "fuel" => Kind::Fuel(self.number()?),
            "invariant" => {
                let condition = self.expression()?;
                Kind::Invariant {
                    condition,
                    message: self.eat(",").then(|| self.text()).transpose()?,
                }
            }
            "init" => Kind::Init(self.body(opener)?),
            "observer" => Kind::Observer(self.body(opener)?),
            "after" => {
                self.expect("step")?;
                Kind::AfterStep(self.body(opener)?)
            }
            "guess" => {
                self.expect("for")?;
                Kind::Guess { viewer: self.name()?, body: self.body(opener)? }
            }
            "scenario" => self.scenario(opener)?,
            word => {
                let error = Diagnostic::error(format!("`{word}` is out of place")).at(opener.span);
                return Err(error
                    .hint("write `override`, then `public` or `hidden`, then the rest")
                    .into());
            }
        };
        Ok((opener.name(), kind))
    }

    /// `name(parameters) = value`, or an action with `:=`.
    fn definition(&mut self, is_static: bool) -> Parsed<(Name, Kind)> {
        if !self.sees_name(0) {
            let mut error = self.unexpected("a declaration");
            match self.peek(0).text {
                "end" => {
                    error.hints.push("this `end` closes the module, but more follows".to_owned())
                }
                "if" | "let" | "forall" | "choose" | "seq" | "insert" | "remove" => {
                    error
                        .hints
                        .push("a rule goes in an `agent` or an action, after a comma".to_owned());
                }
                _ => {}
            }
            return Err(error);
        }
        let name = self.name()?;
        let parameters = self.parameters()?;
        if self.eat(":=") {
            return Ok((name, Kind::Action { parameters, body: self.block()? }));
        }
        let ty = self.eat(":").then(|| self.ty()).transpose()?;
        if !self.eat("=") {
            let error = self.unexpected("`=` and a value, or `:=` and a rule");
            return Err(Box::new(match closest(&name.text, KEYWORDS.iter().copied()) {
                Some(meant) if ty.is_none() => {
                    error.hint(format!("did you mean `{meant}`, not `{}`?", name.text))
                }
                _ => error.hint("a function whose value changes is declared with `dynamic`"),
            }));
        }
        Ok((name, Kind::Derived { is_static, parameters, ty, body: self.expression()? }))
    }

    fn parameters(&mut self) -> Parsed<Vec<Parameter>> {
        if !self.eat("(") {
            return Ok(Vec::new());
        }
        self.bracketed(")", |this| {
            let name = this.name()?;
            let ty = this.eat(":").then(|| this.ty()).transpose()?;
            let default = this.eat("=").then(|| this.expression()).transpose()?;
            Ok(Parameter { name, ty, default })
        })
    }

    fn type_declaration(&mut self) -> Parsed<(Name, Kind)> {
        let name = self.name()?;
        self.expect("=")?;
        if !self.eat("enum") && !self.sees("{") {
            return Ok((name, Kind::Type(self.ty()?)));
        }
        self.expect("{")?;
        if self.sees("}") {
            return Err(self.unexpected("a name"));
        }
        Ok((name, Kind::Enum(self.bracketed("}", Self::name)?)))
    }

    /// `name(parameters) : type` or `name : types -> type`, perhaps with an initial value.
    fn stored(&mut self, controlled: bool) -> Parsed<(Name, Kind)> {
        let name = self.name()?;
        let mut parameters = self.parameters()?;
        self.expect(":")
            .map_err(|error| error.hint("give its type, as in `dynamic lives : 0..3 = 3`"))?;
        let mut ty = self.ty()?;
        if parameters.is_empty() && (self.sees(",") || self.sees("->")) {
            let rest = if self.eat(",") { self.list(",", Self::ty)? } else { Vec::new() };
            self.expect("->")?;
            for ty in [std::mem::replace(&mut ty, self.ty()?)].into_iter().chain(rest) {
                let name = Name { text: String::new(), span: ty.span };
                parameters.push(Parameter { name, ty: Some(ty), default: None });
            }
        }
        let initial = self.eat("=").then(|| self.expression()).transpose()?;
        Ok((name, Kind::Stored { controlled, parameters, ty, initial }))
    }

    /// `seats 2`, `seats white, black` or `seats 2..4 = 3 named a, b, c, d`.
    fn seats(&mut self) -> Parsed<Kind> {
        if self.sees_name(0) {
            let names = self.list(",", Self::name)?;
            let count = names.len() as i64;
            return Ok(Kind::Seats { range: (count, count), default: count, names });
        }
        let low = self.number()?;
        let high = if self.eat("..") { self.number()? } else { low };
        let default = if self.eat("=") { self.number()? } else { low };
        let names = if self.keyword("named") { self.list(",", Self::name)? } else { Vec::new() };
        Ok(Kind::Seats { range: (low, high), default, names })
    }

    fn agent(&mut self, opener: Token<'a>) -> Parsed<(Name, Kind)> {
        let for_each = self.eat("for");
        if for_each {
            self.expect("each")?;
        }
        let name = self.name()?;
        if for_each && self.sees("in") {
            let hint = "name only the type, as in `agent for each Ghost`; the agent is `self`";
            return Err(self.unexpected("a rule").hint(hint).into());
        }
        // On a line of its own, `while` starts the agent's rule.
        let is_conditional = !self.peek(0).starts_line && self.eat("while");
        let active = is_conditional.then(|| self.expression()).transpose()?;
        Ok((name, Kind::Agent { for_each, active, body: self.body(opener)? }))
    }

    /// `visible card(s) to viewer when condition`
    fn visibility(&mut self) -> Parsed<(Name, Kind)> {
        let name = self.name()?;
        let parameters = if self.eat("(") { self.bracketed(")", Self::name)? } else { Vec::new() };
        let explain = |error: Box<Diagnostic>| {
            error.hint("write it as in `visible card(s) to viewer when viewer = s`")
        };
        self.expect("to").map_err(explain)?;
        let viewer = self.name()?;
        self.expect("when").map_err(explain)?;
        Ok((name, Kind::Visible { parameters, viewer, condition: self.expression()? }))
    }
}
