//! Types, parameters, seats and stored functions.

use std::sync::Arc;

use agon_core::{Diagnostic, MAX_SEATS, RecordType, Span, Type, Value, Word, listed};

use super::names::{Entity, ItemId, Meaning};
use super::{Checker, Frame, Origin};
use crate::hir::{Expr, ExprKind, RoutineId, Stored, StoredId};
use crate::syntax::ast::{self, DeclarationKind as Kind, Name, Parameter, TypeExpr, TypeKind};
use crate::types::{self, MAX_UNIVERSE};

/// The most words in one record.
const MAX_WIDTH: usize = 256;
/// The most records inside one another.
const MAX_NESTING: usize = 32;

impl<'a> Checker<'a> {
    /// What a declaration declares, checking it first if need be.
    pub(super) fn meaning(&mut self, id: ItemId) -> Meaning {
        let origin = self.origin(id);
        match self.items[id].meaning.clone() {
            Meaning::Unchecked if !self.is_too_deep(origin.span) => {
                self.items[id].meaning = Meaning::BeingChecked;
                let frame = Frame {
                    module: origin.module,
                    sees_private: origin.sees_private,
                    ..Frame::default()
                };
                let outer = std::mem::replace(&mut self.frame, frame);
                let meaning = self.scoped(|this| this.check_declaration(id));
                self.frame = outer;
                self.items[id].meaning = meaning.unwrap_or(Meaning::Failed);
            }
            Meaning::BeingChecked => self.report_cycle(origin.name, origin.span),
            _ => {}
        }
        self.items[id].meaning.clone()
    }

    fn report_cycle(&mut self, name: &str, span: Span) {
        let error = Diagnostic::error(format!("`{name}` is defined in terms of itself"));
        self.report(error.at(span).hint("types and initial values cannot depend on themselves"));
    }

    pub(super) fn is_too_deep(&mut self, span: Span) -> bool {
        let too_deep =
            self.depth > 2000 || self.definitions.routines.len() > 20_000 || self.work > 2_000_000;
        if too_deep {
            let error =
                Diagnostic::error("the rules have too many definitions that build on each other");
            self.report(
                error.at(span).hint("give the parameters of functions and actions their types"),
            );
        }
        too_deep
    }

    fn check_declaration(&mut self, id: ItemId) -> Option<Meaning> {
        let (declaration, origin) = (self.items[id].declaration, self.origin(id));
        Some(match &declaration.kind {
            Kind::Enum(members) => {
                Meaning::Type(types::enumeration(origin.name, members.iter().map(|m| &m.text)))
            }
            Kind::Type(ty) => Meaning::Type(match self.ty(ty) {
                Type::Record(record) if record.name.is_none() => {
                    let (names, fields) = (record.names.clone(), record.fields.clone());
                    Type::Record(Arc::new(RecordType {
                        name: Some(origin.name.to_owned()),
                        names,
                        fields,
                    }))
                }
                ty => ty,
            }),
            Kind::Seats { range, default, names } => {
                Meaning::Type(self.seats(origin.span, *range, *default, names)?)
            }
            Kind::Param { ty, default } => self.param(origin, ty, default)?,
            Kind::Stored { controlled, parameters, ty, initial } => {
                let transient = *controlled && initial.is_none();
                let id = self.stored(origin, parameters, ty, initial.as_ref(), transient)?;
                Meaning::Stored(id)
            }
            Kind::Derived { parameters, ty, .. } => {
                Meaning::Signature(self.signature(parameters), ty.as_ref().map(|ty| self.ty(ty)))
            }
            Kind::Action { parameters, .. } => Meaning::Signature(self.signature(parameters), None),
            _ => return None,
        })
    }

    fn signature(&mut self, parameters: &'a [Parameter]) -> Vec<Option<Type>> {
        self.report_repeats(parameters.iter().map(|parameter| &parameter.name));
        parameters.iter().map(|parameter| parameter.ty.as_ref().map(|ty| self.ty(ty))).collect()
    }

    pub(super) fn report_repeats(&mut self, names: impl Iterator<Item = &'a Name>) {
        let mut seen = rustc_hash::FxHashSet::default();
        for name in names.filter(|name| !name.text.is_empty() && !seen.insert(&name.text)) {
            self.report(
                Diagnostic::error(format!("`{}` is there twice", name.text))
                    .at(name.span)
                    .hint("rename one of them"),
            );
        }
    }

    pub(super) fn ty(&mut self, ty: &'a TypeExpr) -> Type {
        let checked = self.scoped(|this| this.type_kind(ty));
        self.frame.failed |= checked.is_none();
        checked.unwrap_or_else(types::unknown)
    }

    fn type_kind(&mut self, ty: &'a TypeExpr) -> Option<Type> {
        match &ty.kind {
            TypeKind::Named(name) => self.named_type(name, ty.span),
            TypeKind::Range(low, high) => {
                let frame = &self.frame;
                let origin = Origin {
                    name: "",
                    span: ty.span,
                    module: frame.module,
                    sees_private: frame.sees_private,
                };
                let [low, high] = [low, high].map(|bound| self.constant(origin, bound, &Type::INT));
                Some(types::int((low?[0], high?[0])))
            }
            TypeKind::Record(fields) => {
                let types = fields.iter().map(|(_, field)| self.ty(field)).collect();
                self.record(fields.iter().map(|(name, _)| name.as_ref()).collect(), types, ty.span)
            }
            TypeKind::Set(element) => {
                let element = self.ty(element);
                if !types::is_unknown(&element) && !types::is_small(&element) {
                    let error = Diagnostic::error(format!(
                        "`{element}` has too many values to make sets of"
                    ));
                    self.report(error.at(ty.span).hint(format!("the elements' type can have up to {MAX_UNIVERSE} values, and cannot be a set")));
                    return None;
                }
                Some(types::set_of(element))
            }
        }
    }

    pub(super) fn named_type(&mut self, name: &str, span: Span) -> Option<Type> {
        match self.lookup(name, span) {
            Some(Entity::DeclaredItem(id))
                if matches!(self.items[id].declaration.kind, Kind::Enum(_) | Kind::Type(_)) =>
            {
                if let Meaning::Type(ty) = self.meaning(id) {
                    return Some(ty);
                }
            }
            Some(_) => {
                let error = Diagnostic::error(format!("`{name}` is not a type")).at(span);
                self.report(error.hint(format!("a range of numbers is written as in `1..{name}`")));
            }
            None if let Some(ty) = self.builtin_type(name) => return Some(ty),
            None => self.report_undeclared("type", name, span),
        }
        None
    }

    /// The record or tuple type with these fields.
    pub(super) fn record(
        &mut self,
        names: Vec<Option<&'a Name>>,
        fields: Vec<Type>,
        span: Span,
    ) -> Option<Type> {
        self.report_repeats(names.iter().copied().flatten());
        let names: Vec<Arc<str>> =
            names.into_iter().flatten().map(|name| name.text.as_str().into()).collect();
        let (problem, hint) = if !names.is_empty() && names.len() < fields.len() {
            ("only some of these fields have names", "name all of them or none")
        } else if fields.iter().any(|field| matches!(field, Type::Set(_))) {
            ("a field cannot be a set", "keep the set in a function of its own")
        } else if fields.iter().any(types::is_never) {
            (
                "a field cannot be `undef`",
                "the whole record can be `undef`, or the field an enum with a member for none",
            )
        } else if fields.iter().map(Type::width).sum::<usize>() > MAX_WIDTH {
            (
                "this record is too large",
                "a record holds up to 256 numbers; use a function for more",
            )
        } else if fields.iter().any(|field| types::nesting(field) >= MAX_NESTING) {
            ("this record is nested too deeply", "up to 32 records can lie inside one another")
        } else {
            return Some(types::tuple(names, fields));
        };
        self.report(Diagnostic::error(problem).at(span).hint(hint));
        None
    }

    /// The value of an expression that must not depend on the state.
    fn constant(
        &mut self,
        origin: Origin<'_>,
        expr: &'a ast::Expr,
        ty: &Type,
    ) -> Option<Vec<Word>> {
        let routine = self.function(origin, &[], |this| this.expression_of(expr, ty));
        self.require_static(routine, "a type or a parameter")?;
        let routines = &self.definitions.routines;
        let mut called = self.definitions.effects([routine]).calls.into_iter().chain([routine]);
        if let Some(unfinished) = called.find(|id| routines[*id].body.is_none()) {
            if self.errors.is_empty() {
                let (name, span) = (routines[unfinished].name.clone(), routines[unfinished].span);
                self.report_cycle(&name, span);
            }
            return None;
        }
        crate::lower::constant(&self.definitions, routine).map_err(|error| self.report(*error)).ok()
    }

    pub(super) fn require_static(&mut self, routine: RoutineId, what: &str) -> Option<()> {
        let Some(span) = self.definitions.effects([routine]).varies() else { return Some(()) };
        let error = Diagnostic::error(format!("{what} cannot depend on the state"))
            .label(span, "this changes during a match")
            .label(self.definitions.routines[routine].span, "needed here")
            .hint("use parameters and constants; an `init` rule can read the state");
        self.report(error);
        None
    }

    fn setting(&self, name: &str) -> Option<&'a str> {
        self.settings.iter().rfind(|(set, _)| set == name).map(|(_, value)| value.as_str())
    }

    fn param(
        &mut self,
        origin: Origin<'_>,
        ty: &'a TypeExpr,
        default: &'a ast::Expr,
    ) -> Option<Meaning> {
        let ty = self.ty(ty);
        let mut words = self.constant(origin, default, &ty)?;
        if let Some(text) = self.setting(origin.name) {
            let mut rest = match (&ty, text.to_lowercase().as_str()) {
                (Type::Bool, "true" | "on" | "yes" | "1") => "true",
                (Type::Bool, "false" | "off" | "no" | "0") => "false",
                _ => text,
            };
            let Some(value) = ty.read(&mut rest).filter(|_| rest.is_empty()) else {
                let allowed = match &ty {
                    Type::Bool => "true or false".to_owned(),
                    Type::Enum(members) => format!("one of {}", listed(&members.members, 20)),
                    _ => format!("in {ty}"),
                };
                let error =
                    Diagnostic::error(format!("`{}` cannot be set to `{text}`", origin.name))
                        .of_setting(origin.name);
                self.report(error.at(origin.span).hint(format!("it must be {allowed}")));
                return None;
            };
            words.clear();
            ty.encode(&value, &mut words)?;
        }
        Some(Meaning::Constant(ty, words))
    }

    fn seats(
        &mut self,
        span: Span,
        (low, high): (i64, i64),
        default: i64,
        names: &[Name],
    ) -> Option<Type> {
        let wanted = self.setting("seats");
        let count = wanted
            .map_or(Some(default), |text| text.parse().ok())
            .filter(|n| (low..=high).contains(n));
        let error = match count {
            _ if low < 1 || high > MAX_SEATS as i64 || !(low..=high).contains(&default) => {
                Diagnostic::error(format!("a game has 1 to {MAX_SEATS} seats"))
                    .hint("write `seats 2`, or `seats 2..4 = 3` for a range and its default")
            }
            _ if !names.is_empty() && names.len() as i64 != high => {
                Diagnostic::error(format!("{high} seats need {high} names, not {}", names.len()))
            }
            Some(count) => {
                let name = |seat: usize| {
                    names.get(seat).map_or(format!("seat{}", seat + 1), |name| name.text.clone())
                };
                return Some(types::enumeration("Seat", (0..count as usize).map(name)));
            }
            None => {
                let allowed =
                    if low == high { low.to_string() } else { format!("{low} to {high}") };
                Diagnostic::error(format!(
                    "this game has {allowed} seats, not {}",
                    wanted.unwrap_or_default()
                ))
                .of_setting("seats")
            }
        };
        self.report(error.at(span));
        None
    }

    fn stored(
        &mut self,
        origin: Origin<'_>,
        parameters: &'a [Parameter],
        ty: &'a TypeExpr,
        initial: Option<&'a ast::Expr>,
        transient: bool,
    ) -> Option<StoredId> {
        let (declared, ty) = (self.signature(parameters), self.ty(ty));
        let mut typed = Vec::new();
        for (Parameter { name, .. }, ty) in parameters.iter().zip(declared) {
            let error = match ty {
                Some(ty) if ty.count().is_some() || types::is_unknown(&ty) => {
                    typed.push((name.text.as_str(), ty));
                    continue;
                }
                Some(ty) => Diagnostic::error(format!(
                    "the state is too large: `{}` would hold a value for every `{ty}`",
                    origin.name
                ))
                .hint("the arguments of a dynamic function need small types, such as `1..20`"),
                None => Diagnostic::error(format!("the parameter `{}` needs a type", name.text))
                    .hint(format!("write it as in `{} : 1..9`", name.text)),
            };
            self.report(error.at(name.span));
            return None;
        }
        let id = self.add_stored(origin, &typed, ty.clone(), |this| {
            initial.map(|value| this.expression_of(value, &ty))
        });
        self.definitions.stored[id].transient = transient;
        self.require_static(self.definitions.stored[id].initial, "an initial value");
        Some(id)
    }

    /// Without an initial value, a set starts empty and anything else undefined.
    pub(super) fn add_stored(
        &mut self,
        origin: Origin<'_>,
        parameters: &[(&str, Type)],
        ty: Type,
        initial: impl FnOnce(&mut Self) -> Option<Expr>,
    ) -> StoredId {
        let nothing =
            if matches!(ty, Type::Set(_)) { ExprKind::Set(Vec::new()) } else { ExprKind::Undef };
        let nothing = Expr { span: origin.span, ty: ty.clone(), kind: nothing };
        let initial = self.function(origin, parameters, |this| initial(this).unwrap_or(nothing));
        self.definitions.stored.push(Stored {
            name: origin.name.into(),
            span: origin.span,
            parameters: parameters.iter().map(|(_, ty)| ty.clone()).collect(),
            ty,
            initial,
            public: false,
            visible: None,
            transient: false,
        });
        self.definitions.stored.len() - 1
    }

    /// The member called `name` of an enum type.
    pub(super) fn member(&mut self, ty: Type, name: &str, span: Span) -> Expr {
        match ty.ordinal_of(&Value::symbol(name)) {
            Some(ordinal) => Expr { span, ty, kind: ExprKind::Constant(vec![ordinal as Word]) },
            None if types::is_unknown(&ty) => self.unknown(span),
            None => self.mistake(
                Diagnostic::error(format!("`{name}` is not a `{ty}` in this game")).at(span),
            ),
        }
    }
}
