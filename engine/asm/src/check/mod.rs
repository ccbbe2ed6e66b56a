//! Syntax trees to a checked [`Program`](crate::hir::Program).
//!
//! Declarations are checked on demand, so their order does not matter. A function or action with
//! untyped parameters is checked once for each list of argument types that it is called with.
//! After a mistake, an expression has the type [`unknown`](crate::types::unknown), which causes no
//! further messages.

mod agents;
mod bot;
mod builtins;
mod calls;
mod declarations;
mod expressions;
mod game;
mod maps;
mod names;
mod operators;
mod rules;
mod scenarios;
mod secrets;

use agon_core::{Diagnostic, GameInfo, Span, Type};
pub use bot::check_bot;
pub use game::check_game;
use names::{DeclaredItem, ItemId, Scope};
use rustc_hash::FxHashMap;
pub use scenarios::WantedScenarios;

use crate::hir::{
    Body, Definitions, Effects, Expr, ExprKind, Routine, RoutineId, StoredId, Variable,
};
use crate::modules::Modules;
use crate::types;

struct Checker<'a> {
    modules: &'a Modules,
    settings: &'a [(String, String)],
    errors: &'a mut Vec<Diagnostic>,
    /// When a bot is checked, the game that it plays.
    game: Option<bot::GameNames<'a>>,
    items: Vec<DeclaredItem<'a>>,
    scopes: Vec<Scope<'a>>,
    definitions: Definitions,
    instances: FxHashMap<(ItemId, Vec<Type>), RoutineId>,
    /// Per routine, the types that its parameters of unknown type were used as.
    usage: FxHashMap<RoutineId, FxHashMap<Variable, Type>>,
    text: Type,
    agents: Option<agents::AgentGroups>,
    active: Option<RoutineId>,
    forfeited: Option<StoredId>,
    frame: Frame,
    /// The functions and actions whose bodies are being checked.
    open: Vec<ItemId>,
    depth: usize,
    /// How many expressions, rules and types have been checked.
    work: usize,
}

/// The routine that is being checked.
#[derive(Default)]
struct Frame {
    module: usize,
    /// Overrides and scenarios see the private names of the modules that they build on.
    sees_private: bool,
    variables: Vec<(std::sync::Arc<str>, Type)>,
    in_scope: Vec<Variable>,
    effects: Effects,
    usage: FxHashMap<Variable, Type>,
    failed: bool,
}

/// What a new routine is called, and whose names it sees.
#[derive(Clone, Copy)]
struct Origin<'a> {
    name: &'a str,
    span: Span,
    module: usize,
    sees_private: bool,
}

impl<'a> Checker<'a> {
    fn new(
        modules: &'a Modules,
        settings: &'a [(String, String)],
        game: Option<&'a GameInfo>,
        errors: &'a mut Vec<Diagnostic>,
    ) -> Checker<'a> {
        let texts: std::collections::BTreeSet<&String> =
            modules.list.iter().flat_map(|module| &module.syntax.texts).collect();
        let mut checker = Checker {
            modules,
            settings,
            errors,
            game: None,
            items: Vec::new(),
            scopes: Vec::new(),
            definitions: Definitions::default(),
            instances: FxHashMap::default(),
            usage: FxHashMap::default(),
            text: types::enumeration("Text", texts),
            agents: None,
            active: None,
            forfeited: None,
            frame: Frame::default(),
            open: Vec::new(),
            depth: 0,
            work: 0,
        };
        checker.game = game.map(|game| checker.game_names(game));
        checker.collect_names();
        checker
    }

    fn report(&mut self, error: Diagnostic) {
        self.frame.failed = true;
        let place = |error: &Diagnostic| error.labels.first().map(|(span, _)| *span);
        let is_repeat = |known: &Diagnostic| {
            place(known) == place(&error)
                && (place(known).is_some() || known.message == error.message)
        };
        if self.errors.len() < crate::MAX_ERRORS && !self.errors.iter().any(is_repeat) {
            self.errors.push(error);
        }
    }

    /// Reports a mistake, and returns what stands in for the expression.
    fn mistake(&mut self, error: Diagnostic) -> Expr {
        let span = error.labels.first().map(|(span, _)| *span).unwrap_or_default();
        self.report(error);
        self.unknown(span)
    }

    fn unknown(&mut self, span: Span) -> Expr {
        self.frame.failed = true;
        Expr { span, ty: types::unknown(), kind: ExprKind::Undef }
    }

    /// Where code that the checker writes itself belongs.
    fn main_origin(&self, name: &'a str) -> Origin<'a> {
        Origin { name, span: self.modules.list[0].syntax.name.span, module: 0, sees_private: false }
    }

    /// Adds a routine without a body, so that it can be called while it is checked.
    fn declare(
        &mut self,
        origin: Origin<'_>,
        parameters: &[(&str, Type)],
        result: Type,
    ) -> RoutineId {
        self.definitions.routines.push(Routine {
            name: origin.name.to_owned(),
            span: origin.span,
            parameters: parameters.len(),
            variables: parameters.iter().map(|(name, ty)| ((*name).into(), ty.clone())).collect(),
            result,
            body: None,
            effects: Effects::default(),
        });
        self.definitions.routines.len() - 1
    }

    fn define(&mut self, id: RoutineId, origin: Origin<'_>, check: impl FnOnce(&mut Self) -> Body) {
        let variables = self.definitions.routines[id].variables.clone();
        let frame = Frame {
            module: origin.module,
            sees_private: origin.sees_private,
            in_scope: (0..variables.len()).collect(),
            failed: variables.iter().any(|(_, ty)| types::is_unknown(ty)),
            variables,
            ..Frame::default()
        };
        let outer = std::mem::replace(&mut self.frame, frame);
        let body = check(self);
        let frame = std::mem::replace(&mut self.frame, outer);
        let routine = &mut self.definitions.routines[id];
        if let Body::Value(value) = &body {
            routine.result = value.ty.clone();
        }
        routine.body = (!frame.failed).then_some(body);
        routine.variables = frame.variables;
        routine.effects = frame.effects;
        self.usage.insert(id, frame.usage);
    }

    fn routine(
        &mut self,
        origin: Origin<'_>,
        parameters: &[(&str, Type)],
        check: impl FnOnce(&mut Self) -> Body,
    ) -> RoutineId {
        let id = self.declare(origin, parameters, types::unknown());
        self.define(id, origin, check);
        id
    }

    fn function(
        &mut self,
        origin: Origin<'_>,
        parameters: &[(&str, Type)],
        check: impl FnOnce(&mut Self) -> Expr,
    ) -> RoutineId {
        self.routine(origin, parameters, |this| Body::Value(check(this)))
    }

    /// Adds a variable, which stays in scope until the enclosing [`Checker::scoped`] ends.
    fn bind(&mut self, name: &str, ty: Type) -> Variable {
        let variable = self.frame.variables.len();
        self.frame.variables.push((name.into(), ty));
        self.frame.in_scope.push(variable);
        variable
    }

    fn variable(&self, variable: Variable, span: Span) -> Expr {
        Expr {
            span,
            ty: self.frame.variables[variable].1.clone(),
            kind: ExprKind::Variable(variable),
        }
    }

    /// The parameters of the routine that is being checked.
    fn parameters(&self, count: usize, span: Span) -> Vec<Expr> {
        (0..count).map(|variable| self.variable(variable, span)).collect()
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let visible = self.frame.in_scope.len();
        self.depth += 1;
        self.work += 1;
        let checked = crate::with_stack(|| check(self));
        self.depth -= 1;
        self.frame.in_scope.truncate(visible);
        checked
    }
}
