//! Names in use: variables, constants, reads of the state, and calls with their arguments.

use agon_core::{Diagnostic, Span, Type};

use super::Checker;
use super::expressions::{everything, number};
use super::names::{Entity, ItemId, Meaning};
use crate::hir::{Body, Expr, ExprKind, RoutineId, StoredId};
use crate::syntax::ast::{self, Call, DeclarationKind as Kind};
use crate::types;

impl<'a> Checker<'a> {
    pub(super) fn local(&self, name: &str, span: Span) -> Option<Expr> {
        let variable = self
            .frame
            .in_scope
            .iter()
            .rfind(|variable| *self.frame.variables[**variable].0 == *name)?;
        Some(self.variable(*variable, span))
    }

    pub(super) fn call(&mut self, call: &'a Call, span: Span) -> Expr {
        let name = call.name.text.as_str();
        // A variable called `size` does not get in the way of the function `size(s)`.
        let local = self.local(name, span);
        let entity = if local.is_some() && call.arguments.is_empty() {
            None
        } else {
            self.lookup(name, call.name.span)
        };
        let value = match (entity, local) {
            (Some(Entity::DeclaredItem(id)), _) => return self.call_item(id, call, span),
            (Some(Entity::Member(id)), _) => {
                let ty = match self.items[id].declaration.kind {
                    Kind::Agent { .. } => self.agents().ty,
                    _ => self.declared_type(id),
                };
                self.member(ty, name, span)
            }
            (None, Some(local))
                if call.arguments.is_empty() || !super::builtins::NAMES.contains(&name) =>
            {
                local
            }
            (None, _) => return self.builtin(call, span),
        };
        self.arguments(call, &[], span).map_or_else(|| number(span, 0), |_| value)
    }

    pub(super) fn declared_type(&mut self, id: ItemId) -> Type {
        match self.meaning(id) {
            Meaning::Type(ty) => ty,
            _ => types::unknown(),
        }
    }

    fn call_item(&mut self, id: ItemId, call: &'a Call, span: Span) -> Expr {
        match self.items[id].declaration.kind {
            Kind::Enum(_) | Kind::Type(_) => {
                let ty = self.declared_type(id);
                self.construct(ty, call, span)
            }
            Kind::Action { .. } => {
                let error = Diagnostic::error(format!(
                    "`{}` is an action, which has no value",
                    call.name.text
                ));
                self.mistake(
                    error.at(span).hint("a function is defined with `=`, an action with `:=`"),
                )
            }
            _ => match self.item_arguments(id, call, span) {
                Some(arguments) => self.apply(id, arguments, span),
                None => self.unknown(span),
            },
        }
    }

    /// A type's name is the set of its values; with arguments it makes one of them.
    pub(super) fn construct(&mut self, ty: Type, call: &'a Call, span: Span) -> Expr {
        match (&ty, call.arguments.as_slice()) {
            _ if types::is_unknown(&ty) => self.unknown(span),
            (Type::Set(_), []) => {
                self.mistake(Diagnostic::error("a set cannot contain sets").at(span))
            }
            (_, []) => everything(span, ty),
            (Type::Record(record), arguments)
                if arguments.len() > 1 || record.fields.len() == 1 =>
            {
                let name = |index: usize| record.names.get(index).map_or("", |name| name);
                let names: Vec<&str> = (0..record.fields.len()).map(name).collect();
                let Some(fields) = self.arguments(call, &names, span) else {
                    return self.unknown(span);
                };
                let fields = self.fit_all(fields, &record.fields);
                Expr { span, ty, kind: ExprKind::Tuple(fields) }
            }
            _ => match self.arguments(call, &["value"], span) {
                Some(mut value) => self.fit(value.remove(0), &ty),
                None => self.unknown(span),
            },
        }
    }

    pub(super) fn fit_all(&mut self, values: Vec<Expr>, types: &[Type]) -> Vec<Expr> {
        values.into_iter().zip(types).map(|(value, ty)| self.fit(value, ty)).collect()
    }

    pub(super) fn declared_parameters(&self, id: ItemId) -> &'a [ast::Parameter] {
        match &self.items[id].declaration.kind {
            Kind::Stored { parameters, .. }
            | Kind::Derived { parameters, .. }
            | Kind::Action { parameters, .. } => parameters,
            _ => &[],
        }
    }

    /// A call's arguments in the order of these parameters, which have no defaults.
    pub(super) fn arguments(
        &mut self,
        call: &'a Call,
        names: &[&str],
        span: Span,
    ) -> Option<Vec<Expr>> {
        self.match_arguments(call, names, None, span)
    }

    pub(super) fn item_arguments(
        &mut self,
        id: ItemId,
        call: &'a Call,
        span: Span,
    ) -> Option<Vec<Expr>> {
        let names: Vec<&str> =
            self.declared_parameters(id).iter().map(|p| p.name.text.as_str()).collect();
        self.match_arguments(call, &names, Some(id), span)
    }

    fn match_arguments(
        &mut self,
        call: &'a Call,
        names: &[&str],
        id: Option<ItemId>,
        span: Span,
    ) -> Option<Vec<Expr>> {
        let callee = &call.name.text;
        let mut slots: Vec<Option<Expr>> = vec![None; names.len()];
        let mut fits = call.arguments.len() <= names.len();
        for (position, argument) in call.arguments.iter().enumerate() {
            let value = self.expression(&argument.value);
            let index = argument
                .name
                .as_ref()
                .map_or(Some(position), |name| names.iter().position(|n| *n == name.text));
            match (index.and_then(|index| slots.get_mut(index)), &argument.name) {
                (Some(slot), _) => fits &= slot.replace(value).is_none(),
                (None, Some(name)) => {
                    let error =
                        Diagnostic::error(format!("`{callee}` has no parameter `{}`", name.text));
                    self.report(
                        error
                            .at(name.span)
                            .hint(format!("its parameters are: {}", names.join(", "))),
                    );
                    return None;
                }
                (None, None) => {}
            }
        }
        if let Some(id) = id {
            for (slot, parameter) in slots.iter_mut().zip(self.declared_parameters(id)) {
                if let (None, Some(default)) = (&slot, &parameter.default) {
                    *slot = Some(self.default_argument(id, default));
                }
            }
        }
        let arguments = slots.into_iter().collect::<Option<Vec<Expr>>>().filter(|_| fits);
        if arguments.is_none() {
            let count = |n: usize| format!("{n} argument{}", if n == 1 { "" } else { "s" });
            let message = format!(
                "`{callee}` takes {}, but is given {}",
                count(names.len()),
                call.arguments.len()
            );
            let names: Vec<&str> =
                names.iter().map(|name| if name.is_empty() { "…" } else { name }).collect();
            let form = if names.is_empty() {
                callee.clone()
            } else {
                format!("{callee}({})", names.join(", "))
            };
            let mut error = Diagnostic::error(message).at(span).hint(format!("write `{form}`"));
            error.labels.extend(id.map(|id| (self.origin(id).span, "declared here".to_owned())));
            self.report(error);
        }
        arguments
    }

    /// A default is written in the callee's module, and sees none of the caller's variables.
    fn default_argument(&mut self, id: ItemId, default: &'a ast::Expr) -> Expr {
        if self.is_too_deep(default.span) {
            return self.unknown(default.span);
        }
        let module = std::mem::replace(&mut self.frame.module, self.items[id].module);
        let in_scope = std::mem::take(&mut self.frame.in_scope);
        let value = self.expression(default);
        (self.frame.module, self.frame.in_scope) = (module, in_scope);
        value
    }

    /// The value of a parameter or of a stored or derived function.
    pub(super) fn apply(&mut self, id: ItemId, arguments: Vec<Expr>, span: Span) -> Expr {
        match self.meaning(id) {
            Meaning::Constant(Type::Int { .. }, words) => number(span, words[0]),
            Meaning::Constant(ty, words) => Expr { span, ty, kind: ExprKind::Constant(words) },
            Meaning::Stored(stored) => self.read(stored, arguments, span),
            _ => match self.instantiate(id, arguments, span) {
                Some((routine, arguments)) => self.invoke(routine, arguments, span),
                None => self.unknown(span),
            },
        }
    }

    pub(super) fn read(&mut self, id: StoredId, arguments: Vec<Expr>, span: Span) -> Expr {
        let stored = &self.definitions.stored[id];
        let (parameters, ty) = (stored.parameters.clone(), stored.ty.clone());
        self.frame.effects.reads.insert((id, span));
        Expr { span, ty, kind: ExprKind::Read(id, self.fit_all(arguments, &parameters)) }
    }

    pub(super) fn invoke(&mut self, routine: RoutineId, arguments: Vec<Expr>, span: Span) -> Expr {
        self.frame.effects.calls.insert(routine);
        Expr {
            span,
            ty: self.definitions.routines[routine].result.clone(),
            kind: ExprKind::Call(routine, arguments),
        }
    }

    /// The routine that a derived function or an action is for these arguments, and the arguments
    /// fitted to it. An action's last argument is `self`.
    pub(super) fn instantiate(
        &mut self,
        id: ItemId,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Option<(RoutineId, Vec<Expr>)> {
        let Meaning::Signature(declared, result) = self.meaning(id) else { return None };
        let recurs = self.open.contains(&id);
        let type_of = |(index, argument): (usize, &Expr)| match declared.get(index) {
            Some(Some(ty)) => ty.clone(),
            // Else `f(n - 1)` would need a new routine for every range of `n`.
            _ if recurs => types::widen(&argument.ty),
            _ => argument.ty.clone(),
        };
        let key = (id, arguments.iter().enumerate().map(type_of).collect::<Vec<Type>>());
        if recurs && result.is_none() {
            self.report_recursion(id, span);
            return None;
        }
        let routine = match self.instances.get(&key).copied() {
            Some(routine) => routine,
            None if self.is_too_deep(span) => return None,
            None => self.check_instance(&key, result, declared.contains(&None).then_some(span)),
        };
        let used_as = |(index, ty): (usize, &Type)| {
            self.usage.get(&routine).and_then(|usage| usage.get(&index)).unwrap_or(ty).clone()
        };
        let types: Vec<Type> = key.1.iter().enumerate().map(used_as).collect();
        Some((routine, self.fit_all(arguments, &types)))
    }

    fn report_recursion(&mut self, id: ItemId, span: Span) {
        let origin = self.origin(id);
        let error = match self.items[id].declaration.kind {
            Kind::Action { .. } => {
                Diagnostic::error(format!("the action `{}` calls itself", origin.name))
                    .hint("repeat rules with `while` or `forall`")
            }
            _ => Diagnostic::error(format!(
                "`{}` calls itself, so its type must be written out",
                origin.name
            ))
            .hint(format!("write it before the `=`, as in `{}(…) : Int = …`", origin.name)),
        };
        self.report(error.at(span).label(origin.span, "declared here"));
    }

    /// `caller` is given where the call, and not the declaration, decides some of the types.
    fn check_instance(
        &mut self,
        key: &(ItemId, Vec<Type>),
        result: Option<Type>,
        caller: Option<Span>,
    ) -> RoutineId {
        let (id, origin) = (key.0, self.origin(key.0));
        let names =
            self.declared_parameters(id).iter().map(|p| p.name.text.as_str()).chain(["self"]);
        let parameters: Vec<(&str, Type)> = names.zip(key.1.iter().cloned()).collect();
        let routine =
            self.declare(origin, &parameters, result.clone().unwrap_or_else(types::unknown));
        self.instances.insert(key.clone(), routine);
        let errors = self.errors.len();
        self.open.push(id);
        self.define(routine, origin, |this| match (&this.items[id].declaration.kind, &result) {
            (Kind::Derived { body, .. }, Some(ty)) => Body::Value(this.expression_of(body, ty)),
            (Kind::Derived { body, .. }, None) => Body::Value(this.expression(body)),
            (Kind::Action { body, .. }, _) => Body::Action(this.rule(body)),
            _ => Body::Value(this.unknown(origin.span)),
        });
        self.open.pop();
        if let Some(caller) =
            caller.filter(|caller| *caller != origin.span && !key.1.iter().any(types::is_unknown))
        {
            for error in self.errors[errors..].iter_mut().filter(|error| error.labels.len() == 1) {
                error.labels.push((caller, "with the arguments of this call".to_owned()));
            }
        }
        routine
    }
}
