//! Parses expressions and types.

use agon_core::Diagnostic;

use super::ast::{
    Argument, Binders, Call, Case, Expr, ExprKind, Name, Operator, Quantifier, TypeExpr, TypeKind,
};
use super::cursor::{Parsed, Parser, Token};
use super::token::Kind;

/// How tightly `not`, comparisons, sums and a leading minus bind.
const NOT: u8 = 4;
const COMPARISON: u8 = 5;
const SUM: u8 = 7;
const NEGATION: u8 = 9;

impl<'a> Parser<'a> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.expression_where(false)
    }

    fn expression_where(&mut self, stop_at_in: bool) -> Parsed<Expr> {
        let outer = std::mem::replace(&mut self.stop_at_in, stop_at_in);
        let parsed = self.operation(0);
        self.stop_at_in = outer;
        parsed
    }

    fn operator(&self) -> Option<(Operator, u8)> {
        Some(match self.peek(0).text {
            "implies" => (Operator::Implies, 1),
            "or" => (Operator::Or, 2),
            "and" => (Operator::And, 3),
            "=" => (Operator::Equal, COMPARISON),
            "!=" => (Operator::Unequal, COMPARISON),
            "<" => (Operator::Less, COMPARISON),
            "<=" => (Operator::AtMost, COMPARISON),
            ">" => (Operator::Greater, COMPARISON),
            ">=" => (Operator::AtLeast, COMPARISON),
            "in" if !self.stop_at_in => (Operator::In, COMPARISON),
            "not" if self.peek(1).text == "in" => (Operator::NotIn, COMPARISON),
            "subset" => (Operator::Subset, COMPARISON),
            ".." => (Operator::Range, 6),
            "+" => (Operator::Add, SUM),
            "-" => (Operator::Subtract, SUM),
            "*" => (Operator::Multiply, 8),
            "/" => (Operator::Divide, 8),
            "mod" => (Operator::Modulo, 8),
            "&" => (Operator::Intersect, 8),
            _ => return None,
        })
    }

    /// An expression whose operators bind at least as tightly as `tightness`.
    fn operation(&mut self, tightness: u8) -> Parsed<Expr> {
        self.nested(|this| {
            let start = this.peek(0);
            let mut left = this.operand()?;
            let mut compared = false;
            while let Some((operator, level)) =
                this.operator().filter(|(_, level)| *level >= tightness)
            {
                if std::mem::replace(&mut compared, level == COMPARISON) && level == COMPARISON {
                    let mut error = this.unexpected("the end of the comparison");
                    error
                        .hints
                        .push("join comparisons with `and`, or write `x in 1..9`".to_owned());
                    return Err(error);
                }
                this.deepen()?;
                this.at += 1 + usize::from(operator == Operator::NotIn);
                let right = this.operation(level + u8::from(operator != Operator::Implies))?;
                let kind = ExprKind::Binary(operator, Box::new(left), Box::new(right));
                left = Expr { span: this.since(start), kind };
            }
            match this.peek(0).kind {
                Kind::Foreign | Kind::Unknown => Err(this.unexpected("an operator")),
                _ => Ok(left),
            }
        })
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let start = self.peek(0);
        let kind = self.atom()?;
        let mut operand = Expr { span: self.since(start), kind };
        if start.kind == Kind::Number && self.sees(".") {
            let error = Diagnostic::error("numbers are whole").at(start.span.to(self.peek(1).span));
            return Err(error
                .hint("write a fraction, as in `n * 3 / 4`, or count in smaller units")
                .into());
        }
        while self.eat(".") {
            self.deepen()?;
            let field = match self.peek(0).kind {
                Kind::Number => Call { name: self.advance().name(), arguments: Vec::new() },
                _ => self.call()?,
            };
            operand =
                Expr { span: self.since(start), kind: ExprKind::Field(Box::new(operand), field) };
        }
        Ok(operand)
    }

    fn atom(&mut self) -> Parsed<ExprKind> {
        let token = self.peek(0);
        if let Some(quantifier) = self.quantifier() {
            self.advance();
            let binders = self.binders()?;
            let body = self.eat(":").then(|| self.operation(0)).transpose()?;
            return Ok(ExprKind::Quantified(quantifier, binders, body.map(Box::new)));
        }
        match token.kind {
            Kind::Number => return self.number().map(ExprKind::Int),
            Kind::Text => return self.text().map(ExprKind::Text),
            _ if self.sees_name(0) => return self.call().map(ExprKind::Call),
            _ => {}
        }
        let before = self.at;
        Ok(match self.advance().text {
            "true" | "false" => ExprKind::Bool(token.text == "true"),
            "undef" => ExprKind::Undef,
            "not" => ExprKind::Not(Box::new(self.operation(NOT)?)),
            "-" => ExprKind::Negate(Box::new(self.operation(NEGATION)?)),
            "(" => self.parenthesised()?,
            "{" => self.set()?,
            "if" => self.conditional(token)?,
            "case" => ExprKind::Case(self.case(token, Self::expression)?),
            "let" => {
                let (bindings, mut body) = (self.bindings()?, self.expression()?);
                self.end(token)?;
                for (name, value) in bindings.into_iter().rev() {
                    body = Expr {
                        span: body.span,
                        kind: ExprKind::Let(name, Box::new(value), Box::new(body)),
                    };
                }
                body.kind
            }
            "[" => return Err(no_lists(token)),
            _ => {
                self.at = before;
                return Err(self.unexpected("a value"));
            }
        })
    }

    /// Only `exists` is reserved; the others are quantifiers in front of `name in`.
    fn quantifier(&self) -> Option<Quantifier> {
        let binds = self.sees_name(1) && self.peek(2).text == "in";
        match self.peek(0).text {
            "exists" => Some(Quantifier::Exists),
            "all" | "forall" if binds => Some(Quantifier::All),
            "count" if binds => Some(Quantifier::Count),
            "sum" if binds => Some(Quantifier::Sum),
            "min" if binds => Some(Quantifier::Min),
            "max" if binds => Some(Quantifier::Max),
            _ => None,
        }
    }

    pub fn call(&mut self) -> Parsed<Call> {
        let name = self.name()?;
        let arguments =
            if self.eat("(") { self.bracketed(")", Self::argument)? } else { Vec::new() };
        Ok(Call { name, arguments })
    }

    /// Reads `name :` if it is there.
    fn label(&mut self) -> Option<Name> {
        let name =
            (self.sees_name(0) && self.peek(1).text == ":").then(|| self.advance().name())?;
        self.advance();
        Some(name)
    }

    fn argument(&mut self) -> Parsed<Argument> {
        Ok(Argument { name: self.label(), value: self.expression()? })
    }

    fn parenthesised(&mut self) -> Parsed<ExprKind> {
        if self.sees(")") {
            return Err(self.unexpected("a value"));
        }
        let mut fields = self.bracketed(")", Self::argument)?;
        Ok(match fields.as_slice() {
            [Argument { name: None, .. }] => fields.remove(0).value.kind,
            _ => ExprKind::Tuple(fields),
        })
    }

    fn set(&mut self) -> Parsed<ExprKind> {
        if self.eat("}") {
            return Ok(ExprKind::Set(Vec::new()));
        }
        let first = self.expression()?;
        if !self.eat(":") && !self.eat("with") {
            if !self.eat(",") && !self.sees("}") {
                return Err(self.unexpected("`,`, `:` or `}`"));
            }
            let rest = self.bracketed("}", Self::expression)?;
            return Ok(ExprKind::Set([first].into_iter().chain(rest).collect()));
        }
        let set = match first.kind {
            ExprKind::Binary(Operator::In, variable, domain)
                if is_variable(&variable).is_some() =>
            {
                let name = is_variable(&variable).cloned().unwrap_or_default();
                ExprKind::Filter(name, domain, Box::new(self.expression()?))
            }
            kind => ExprKind::Image(Box::new(Expr { span: first.span, kind }), self.binders()?),
        };
        self.expect("}")?;
        Ok(set)
    }

    fn conditional(&mut self, opener: Token<'a>) -> Parsed<ExprKind> {
        let condition = self.expression()?;
        self.expect("then")?;
        let then = self.expression()?;
        let start = self.peek(0);
        let otherwise = if self.eat("elseif") {
            let kind = self.nested(|this| this.conditional(opener))?;
            Expr { span: self.since(start), kind }
        } else {
            self.expect("else")
                .map_err(|e| e.hint("an `if` that gives a value needs an `else`"))?;
            let otherwise = self.expression()?;
            self.end(opener)?;
            otherwise
        };
        Ok(ExprKind::If(Box::new(condition), Box::new(then), Box::new(otherwise)))
    }

    /// What follows `case`, with arms that `arm` parses.
    pub fn case<T>(
        &mut self,
        opener: Token<'a>,
        arm: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Case<T>> {
        let subject = Box::new(self.expression()?);
        let mut arms = Vec::new();
        self.expect("when")?;
        while arms.is_empty() || self.eat("when") {
            let values = self.list(",", |this| this.deepen().and_then(|()| this.expression()))?;
            self.expect("then")?;
            arms.push((values, arm(self)?));
        }
        let otherwise = self.eat("else").then(|| arm(self)).transpose()?.map(Box::new);
        self.end(opener)?;
        Ok(Case { subject, arms, otherwise })
    }

    /// What follows `let`, up to and including `in`.
    pub fn bindings(&mut self) -> Parsed<Vec<(Name, Expr)>> {
        let mut bindings = Vec::new();
        loop {
            self.deepen()?;
            let name = self.name()?;
            self.expect("=")?;
            bindings.push((name, self.expression_where(true)?));
            let separated = self.eat(";") || self.eat(",");
            if self.eat("in") {
                return Ok(bindings);
            }
            if !separated {
                return Err(self.unexpected("`;` or `in`"));
            }
        }
    }

    pub fn binders(&mut self) -> Parsed<Binders> {
        let mut variables = Vec::new();
        loop {
            self.deepen()?;
            let name = self.name()?;
            self.expect("in")?;
            variables.push((name, self.operation(COMPARISON + 1)?));
            if !(self.sees(",") && self.sees_name(1) && self.peek(2).text == "in") {
                break;
            }
            self.advance();
        }
        let guard = self.eat("with").then(|| self.operation(0)).transpose()?;
        Ok(Binders { variables, guard: guard.map(Box::new) })
    }

    pub fn ty(&mut self) -> Parsed<TypeExpr> {
        let start = self.peek(0);
        let kind = self.nested(Self::type_kind)?;
        Ok(TypeExpr { span: self.since(start), kind })
    }

    fn type_kind(&mut self) -> Parsed<TypeKind> {
        if self.sees("set") && self.peek(1).text == "of" {
            self.at += 2;
            return Ok(TypeKind::Set(Box::new(self.ty()?)));
        }
        if self.sees_name(0) && self.peek(1).text == "of" && !self.peek(1).starts_line {
            return Err(no_lists(self.peek(0)));
        }
        // A range's bound may start like any other type, so we only know once we see the `..`.
        let start = self.at;
        if let Ok(low) = self.operation(SUM)
            && self.eat("..")
        {
            return Ok(TypeKind::Range(Box::new(low), Box::new(self.operation(SUM)?)));
        }
        self.at = start;
        if self.sees_name(0) {
            return Ok(TypeKind::Named(self.name()?.text));
        }
        if self.peek(1).text == ")" || !self.eat("(") {
            return Err(self.unexpected("a type, such as `Bool`, `1..9` or `Seat`"));
        }
        let mut fields = self.bracketed(")", |this| Ok((this.label(), this.ty()?)))?;
        Ok(match fields.as_slice() {
            [(None, _)] => fields.remove(0).1.kind,
            _ => TypeKind::Record(fields),
        })
    }
}

fn no_lists(token: Token<'_>) -> Box<Diagnostic> {
    let error = Diagnostic::error(format!("`{}` is not part of this language", token.text));
    error.at(token.span).hint(super::NO_LISTS).into()
}

fn is_variable(expr: &Expr) -> Option<&Name> {
    match &expr.kind {
        ExprKind::Call(call) if call.arguments.is_empty() => Some(&call.name),
        _ => None,
    }
}
