//! What bots may read: public functions, and hidden ones under their conditions.

use agon_core::{Diagnostic, Function, Parameter, Type};

use super::Checker;
use super::expressions::{constant, everything, truth};
use super::names::{Entity, ItemId, Meaning};
use crate::hir::{Binders, Body, Change, ExprKind, Offered, RoutineId, Rule, RuleKind};
use crate::syntax::ast::DeclarationKind as Kind;
use crate::types;

impl<'a> Checker<'a> {
    pub(super) fn offered(&mut self) -> Vec<Offered> {
        let mut clauses = Vec::new();
        for (clause, name) in
            self.select(|d| matches!(d.kind, Kind::Visible { .. }).then_some(&d.name))
        {
            self.frame.module = self.items[clause].module;
            match self.lookup(&name.text, name.span) {
                Some(Entity::DeclaredItem(id)) if self.items[id].hidden => {
                    clauses.push((id, clause))
                }
                Some(_) => {
                    let error =
                        Diagnostic::error(format!("`{}` is not hidden", name.text)).at(name.span);
                    self.report(error.hint("write `hidden` in front of its declaration"));
                }
                None => self.report_undeclared("hidden function", &name.text, name.span),
            }
        }
        let is_function = |kind: &Kind| {
            matches!(
                kind,
                Kind::Param { .. } | Kind::Derived { .. } | Kind::Stored { controlled: false, .. }
            )
        };
        let mut offered: Vec<Offered> = Vec::new();
        for id in 0..self.items.len() {
            if self.items[id].public && is_function(&self.items[id].declaration.kind) {
                let clauses: Vec<ItemId> =
                    clauses.iter().filter(|(of, _)| *of == id).map(|(_, clause)| *clause).collect();
                let Some(new) = self.offer(id, &clauses) else { continue };
                offered.retain(|old| old.function.name != new.function.name);
                offered.push(new);
            } else if self.items[id].hidden {
                let error = Diagnostic::error("only dynamic and derived functions can be hidden")
                    .at(self.origin(id).span);
                self.report(error.hint("bots never see another seat's controlled function unless a public function shows it"));
            }
        }
        offered
            .iter()
            .filter(|offered| offered.visible.is_none())
            .for_each(|offered| self.report_leak(offered));
        offered
    }

    /// The types of a function's parameters: as declared, else as its body uses them.
    fn parameter_types(&mut self, id: ItemId) -> Option<Vec<Type>> {
        let declared = match self.meaning(id) {
            Meaning::Constant(..) => return Some(Vec::new()),
            Meaning::Stored(stored) => {
                return Some(self.definitions.stored[stored].parameters.clone());
            }
            Meaning::Signature(declared, _) => declared,
            _ => return None,
        };
        let key =
            (id, declared.iter().map(|ty| ty.clone().unwrap_or_else(types::unknown)).collect());
        let usage = self.usage.get(self.instances.get(&key)?)?;
        let types: Vec<Option<Type>> = declared
            .into_iter()
            .enumerate()
            .map(|(n, ty)| ty.or_else(|| usage.get(&n).cloned()))
            .collect();
        // A library may have public helpers for values of any type. Bots are not offered those.
        if let Some(index) =
            types.iter().position(Option::is_none).filter(|_| self.items[id].module == 0)
        {
            let name = &self.declared_parameters(id)[index].name;
            let error = Diagnostic::error(format!(
                "bots can call `{}`, so `{}` needs a type",
                self.origin(id).name,
                name.text
            ));
            self.report(error.at(name.span).hint(format!("write it as in `{} : Seat`", name.text)));
        }
        types.into_iter().collect()
    }

    fn offer(&mut self, id: ItemId, clauses: &[ItemId]) -> Option<Offered> {
        let (origin, declaration, types) =
            (self.origin(id), self.items[id].declaration, self.parameter_types(id)?);
        let named = self.declared_parameters(id).iter().zip(&types).enumerate();
        let parameters: Vec<Parameter> = named
            .map(|(n, (parameter, ty))| {
                let name = Some(parameter.name.text.clone()).filter(|name| !name.is_empty());
                Parameter { name: name.unwrap_or(format!("a{}", n + 1)), ty: ty.clone() }
            })
            .collect();
        let unnamed: Vec<(&str, Type)> = types.iter().map(|ty| ("", ty.clone())).collect();
        let routine = self.function(origin, &unnamed, |this| {
            this.apply(id, this.parameters(types.len(), origin.span), origin.span)
        });
        let visible = self.items[id].hidden.then(|| self.visibility(id, &types, clauses));
        let result = match self.meaning(id) {
            Meaning::Constant(ty, _) => ty,
            _ => self.definitions.routines[routine].result.clone(),
        };
        if let Meaning::Stored(stored) = self.meaning(id) {
            let stored = &mut self.definitions.stored[stored];
            (stored.public, stored.visible) = (true, visible);
        }
        let is_static = visible.is_none() && self.definitions.effects([routine]).varies().is_none();
        let (name, doc, is_hidden) =
            (origin.name.to_owned(), declaration.doc.clone(), visible.is_some());
        let weight = crate::weight::of_function(&self.definitions, routine);
        Some(Offered {
            function: Function {
                name,
                doc,
                parameters,
                result,
                is_static,
                is_hidden,
                weight,
                is_metered: false,
            },
            routine,
            visible,
        })
    }

    /// Whether any `visible` clause lets a seat, the last argument, see a hidden function's value.
    fn visibility(&mut self, id: ItemId, types: &[Type], clauses: &[ItemId]) -> RoutineId {
        let types: Vec<Type> = types.iter().cloned().chain([self.seat_type()]).collect();
        let (origin, unnamed) =
            (self.origin(id), types.iter().map(|ty| ("", ty.clone())).collect::<Vec<_>>());
        self.function(origin, &unnamed, |this| {
            let mut any = constant(origin.span, Type::Bool, 0);
            for &clause in clauses {
                let Kind::Visible { parameters, viewer, condition } =
                    &this.items[clause].declaration.kind
                else {
                    continue;
                };
                let at = this.origin(clause);
                if parameters.len() + 1 != types.len() {
                    let message = format!(
                        "`{}` has {} parameters, and this names {}",
                        at.name,
                        types.len() - 1,
                        parameters.len()
                    );
                    return this.mistake(
                        Diagnostic::error(message).at(at.span).label(origin.span, "declared here"),
                    );
                }
                let named: Vec<(&str, Type)> = parameters
                    .iter()
                    .chain([viewer])
                    .map(|name| name.text.as_str())
                    .zip(types.clone())
                    .collect();
                let routine = this.function(at, &named, |this| this.condition(condition));
                let holds = this.invoke(routine, this.parameters(types.len(), at.span), at.span);
                any = truth(at.span, ExprKind::Or(Box::new(any), Box::new(holds)));
            }
            any
        })
    }

    fn report_leak(&mut self, offered: &Offered) {
        let reads = self.definitions.effects([offered.routine]).reads;
        let Some((secret, at)) =
            reads.into_iter().find(|(id, _)| self.definitions.stored[*id].visible.is_some())
        else {
            return;
        };
        let (name, secret) = (&offered.function.name, &self.definitions.stored[secret].name);
        let error = Diagnostic::error(format!(
            "the public function `{name}` would give away the hidden `{secret}`"
        ))
        .at(self.definitions.routines[offered.routine].span)
        .label(at, "it reads this")
        .hint(format!(
            "declare `{name}` `hidden`, and say who sees it with `visible {name}… to seat when …`"
        ));
        self.report(error);
    }

    /// The action that gives every location that a seat cannot see its initial value.
    pub(super) fn forget_routine(&mut self) -> RoutineId {
        let (origin, seat) = (self.main_origin("guess"), self.seat_type());
        self.routine(origin, &[("", seat)], |this| {
            let mut rules = Vec::new();
            for id in 0..this.definitions.stored.len() {
                let stored = &this.definitions.stored[id];
                let (span, initial, types) =
                    (stored.span, stored.initial, stored.parameters.clone());
                let Some(visible) = stored.visible else { continue };
                let variables: Vec<_> = types
                    .into_iter()
                    .map(|ty| (this.bind("", ty.clone()), everything(span, ty)))
                    .collect();
                let location: Vec<_> =
                    variables.iter().map(|(variable, _)| this.variable(*variable, span)).collect();
                let seen = this.invoke(
                    visible,
                    location.iter().cloned().chain([this.variable(0, span)]).collect(),
                    span,
                );
                let guard = Some(Box::new(truth(span, ExprKind::Not(Box::new(seen)))));
                let value = this.invoke(initial, location.clone(), span);
                let reset =
                    Rule { span, kind: this.change(Change::Assign, id, location, value, span) };
                rules.push(Rule {
                    span,
                    kind: RuleKind::Forall(Binders { variables, guard }, Box::new(reset)),
                });
            }
            Body::Action(Rule { span: origin.span, kind: RuleKind::Block(rules) })
        })
    }
}
