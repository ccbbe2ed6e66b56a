//! Puts a game together from the declarations that have a meaning to the engine.

use agon_core::{Diagnostic, Setting, Type, listed};

use super::Checker;
use super::expressions::everything;
use super::names::{ItemId, Meaning};
use crate::hir::{Body, Expr, ExprKind, Program, RoutineId, Rule, RuleKind, StoredId};
use crate::modules::Modules;
use crate::syntax::ast::{self, DeclarationKind as Kind};
use crate::types;

/// The most moves of a game whose `legal` must be asked about each.
const MAX_RESTRICTED_MOVES: u64 = 1 << 24;

/// The program, unless there are `errors`.
pub fn check_game(
    modules: &Modules,
    settings: &[(String, String)],
    scenarios: super::WantedScenarios<'_>,
    errors: &mut Vec<Diagnostic>,
) -> Option<Program> {
    let mut checker = Checker::new(modules, settings, None, errors);
    checker.check_every_declaration();
    let program = checker.program(scenarios);
    program.filter(|_| errors.is_empty())
}

impl<'a> Checker<'a> {
    /// Also checks what is never called, with parameters of unknown type where they have none.
    pub(super) fn check_every_declaration(&mut self) {
        for id in 0..self.items.len() {
            let Meaning::Signature(declared, _) = self.meaning(id) else { continue };
            let (span, kind) = (self.origin(id).span, &self.items[id].declaration.kind);
            let count = declared.len() + usize::from(matches!(kind, Kind::Action { .. }));
            let arguments = (0..count).map(|_| self.unknown(span)).collect();
            if let (Some((routine, _)), Kind::Derived { is_static: true, .. }) =
                (self.instantiate(id, arguments, span), kind)
            {
                self.require_static(routine, "a static function");
            }
        }
    }

    fn program(mut self, scenarios: super::WantedScenarios<'_>) -> Option<Program> {
        let (seat, agent) = (self.seat_type(), self.agents().ty);
        let settings = self.settings();
        let (controlled, move_type) = self.controlled(&seat).unzip();
        let move_type = move_type.unwrap_or_else(types::unknown);
        let (fire, active) = (self.fire_routine(), self.active_routine());
        let of_seat = std::slice::from_ref(&seat);
        let acting = self.special("acting", &[], &types::set_of(agent.clone()));
        let legal = self.special("legal", &[seat.clone(), move_type.clone()], &Type::Bool);
        let terminal = self.special("terminal", &[], &Type::Bool);
        let score = self.special("score", of_seat, &Type::INT);
        let tiebreak = self.special("tiebreak", of_seat, &Type::INT);
        let ending = self.special("ending", &[], &self.text.clone());
        if terminal.is_none() {
            self.report_missing("when a match is over", "terminal = sticks = 0");
        }
        if score.is_none() {
            self.report_missing(
                "what each seat scores",
                "score(s) = if s = winner then 1 else 0 end",
            );
        }
        if let Some(legal) = legal.filter(|_| move_type.count() > Some(MAX_RESTRICTED_MOVES)) {
            let error = Diagnostic::error(format!(
                "with `legal`, a game has at most {MAX_RESTRICTED_MOVES} moves"
            ));
            let error = error.at(self.definitions.routines[legal].span);
            self.report(
                error.hint("allow every move, and let the agent ignore what makes no sense"),
            );
        }
        let legal_moves = legal
            .filter(|_| types::is_small(&move_type))
            .map(|legal| self.legal_moves(legal, &seat, &move_type));
        let (init, after_step) = (self.init(), self.after_step());
        let invariants = self.invariants();
        let observer = self.single("observer", |d| {
            if let Kind::Observer(body) = &d.kind { Some(body) } else { None }
        });
        let observer = observer.map(|(id, body)| self.plain_action(id, body));
        let guess = self.single("`guess` rule", |d| {
            if let Kind::Guess { viewer, body } = &d.kind { Some((viewer, body)) } else { None }
        });
        let guess = guess.map(|(id, (viewer, body))| {
            self.routine(self.origin(id), &[(&viewer.text, seat.clone())], |this| {
                Body::Action(this.rule(body))
            })
        });
        let fuel = self.single("`fuel` line", |d| {
            if let Kind::Fuel(fuel) = d.kind { Some(fuel as u64) } else { None }
        });
        let range = self
            .select(|d| if let Kind::Seats { range, .. } = d.kind { Some(range) } else { None });
        let (offered, scenarios) = (self.offered(), self.scenarios(scenarios, &move_type));
        let forget = self.forget_routine();

        let mut others = vec![fire, active, after_step, forget];
        others.extend(
            [acting, legal, terminal, score, tiebreak, ending, guess].into_iter().flatten(),
        );
        others.extend(init.iter().chain(invariants.iter().map(|(routine, _)| routine)));
        others.extend(offered.iter().map(|offered| offered.routine));
        self.keep_observer_apart(observer, others);

        let ((controlled, controlled_doc), (_, (low, high))) = (controlled?, *range.first()?);
        Some(Program {
            definitions: self.definitions,
            doc: self.modules.list[0].syntax.doc.clone(),
            seat,
            seat_range: (low as usize, high as usize),
            agent,
            text: self.text,
            settings,
            fuel: fuel.map(|(_, fuel)| fuel),
            controlled,
            controlled_doc,
            forfeited: self.forfeited,
            offered,
            fire,
            active,
            acting: acting?,
            after_step,
            init,
            invariants,
            legal,
            legal_moves,
            terminal: terminal?,
            score: score?,
            tiebreak,
            ending,
            observer,
            forget,
            guess,
            scenarios,
        })
    }

    fn settings(&mut self) -> Vec<Setting> {
        let declared = self.select(|d| matches!(d.kind, Kind::Param { .. }).then_some(d));
        let names = || declared.iter().map(|(_, d)| d.name.text.as_str()).chain(["seats"]);
        for (name, _) in
            self.settings.iter().filter(|(name, _)| !names().any(|known| known == name))
        {
            if !self.modules.incomplete {
                let error = Diagnostic::error(format!("this game has no parameter `{name}`"))
                    .of_setting(name)
                    .suggest(name, names());
                self.report(error.hint(format!("its parameters are {}", listed(names(), 30))));
            }
        }
        let setting = |(id, declaration): &(ItemId, &ast::Declaration)| {
            let Meaning::Constant(ty, words) = self.meaning(*id) else { return None };
            Some(Setting {
                name: declaration.name.text.clone(),
                doc: declaration.doc.clone(),
                value: ty.decode(&words),
                ty,
            })
        };
        declared.iter().filter_map(setting).collect()
    }

    /// The controlled function with its comment, and the type of moves.
    fn controlled(&mut self, seat: &Type) -> Option<((StoredId, String), Type)> {
        let example = "controlled take : Seat -> 1..3";
        let found = self.single("controlled function", |d| {
            matches!(d.kind, Kind::Stored { controlled: true, .. }).then_some(d)
        });
        let Some((id, declaration)) = found else {
            self.report_missing("what a bot sets to make its move", example);
            return None;
        };
        let Meaning::Stored(id) = self.meaning(id) else { return None };
        let stored = &self.definitions.stored[id];
        let problem = match stored.parameters.as_slice() {
            parameters if parameters.iter().chain([seat, &stored.ty]).any(types::is_unknown) => {
                return None;
            }
            [parameter] if parameter == seat && stored.ty.count() > Some(0) => {
                return Some(((id, declaration.doc.clone()), stored.ty.clone()));
            }
            [parameter] if parameter == seat => {
                "a move must be of a finite type: a range, an enum, or a record of those"
            }
            _ => "the controlled function takes one argument, the seat",
        };
        self.report(
            Diagnostic::error(problem)
                .at(declaration.name.span)
                .hint(format!("write it as in `{example}`")),
        );
        None
    }

    /// A function that the engine calls by its name, in whichever module it is.
    fn special(&mut self, name: &str, parameters: &[Type], result: &Type) -> Option<RoutineId> {
        let is_it = |d: &ast::Declaration| {
            d.name.text == name && matches!(d.kind, Kind::Derived { .. } | Kind::Stored { .. })
        };
        let (id, ()) = self.single(&format!("`{name}`"), |d| is_it(d).then_some(()))?;
        let origin = self.origin(id);
        let unnamed: Vec<(&str, Type)> = parameters.iter().map(|ty| ("", ty.clone())).collect();
        Some(self.function(origin, &unnamed, |this| {
            if this.declared_parameters(id).len() != parameters.len() {
                let form =
                    [name.to_owned(), format!("{name}(seat)"), format!("{name}(seat, move)")];
                let error =
                    Diagnostic::error(format!("`{name}` has the wrong number of parameters"))
                        .at(origin.span);
                return this.mistake(
                    error.hint(format!("the engine calls it as `{}`", form[parameters.len()])),
                );
            }
            let value = this.apply(id, this.parameters(parameters.len(), origin.span), origin.span);
            this.fit(value, result)
        }))
    }

    fn legal_moves(&mut self, legal: RoutineId, seat: &Type, move_type: &Type) -> RoutineId {
        let span = self.definitions.routines[legal].span;
        self.function(
            super::Origin { span, ..self.main_origin("legal") },
            &[("", seat.clone())],
            |this| {
                let (mv, moves) =
                    (this.bind("", move_type.clone()), everything(span, move_type.clone()));
                let is_legal = this.invoke(legal, this.parameters(2, span), span);
                Expr {
                    span,
                    ty: moves.ty.clone(),
                    kind: ExprKind::Filter(mv, Box::new(moves), Box::new(is_legal)),
                }
            },
        )
    }

    pub(super) fn plain_action(&mut self, id: ItemId, body: &'a ast::Rule) -> RoutineId {
        self.routine(self.origin(id), &[], |this| Body::Action(this.rule(body)))
    }

    /// The modules that declare `acting`.
    pub(super) fn schedules(&self) -> Vec<usize> {
        let items = self.items.iter().filter(|item| item.declaration.name.text == "acting");
        items.map(|item| item.module).collect()
    }

    /// The schedule's module goes last, so that it can pick a first agent that is active.
    pub(super) fn init(&mut self) -> Vec<RoutineId> {
        let schedules = self.schedules();
        let is_library = |module: usize| module != 0 && schedules.contains(&module);
        let mut rules =
            self.select(|d| if let Kind::Init(body) = &d.kind { Some(body) } else { None });
        rules.sort_by_key(|(id, _)| is_library(self.items[*id].module));
        rules.into_iter().map(|(id, body)| self.plain_action(id, body)).collect()
    }

    fn after_step(&mut self) -> RoutineId {
        let origin = self.main_origin("after step");
        self.routine(origin, &[], |this| {
            let rules = this
                .select(|d| if let Kind::AfterStep(body) = &d.kind { Some(body) } else { None });
            let call = |(id, body)| {
                let routine = this.plain_action(id, body);
                Rule { span: this.origin(id).span, kind: this.perform(routine, Vec::new()) }
            };
            Body::Action(Rule {
                span: origin.span,
                kind: RuleKind::Block(rules.into_iter().map(call).collect()),
            })
        })
    }

    fn invariants(&mut self) -> Vec<(RoutineId, Option<String>)> {
        let declared = self.select(|declaration| match &declaration.kind {
            Kind::Invariant { condition, message } => Some((condition, message.clone())),
            _ => None,
        });
        let check = |(id, (condition, message)): (ItemId, (&'a ast::Expr, _))| {
            let origin = super::Origin { span: condition.span, ..self.origin(id) };
            (self.function(origin, &[], |this| this.condition(condition)), message)
        };
        declared.into_iter().map(check).collect()
    }

    /// Only the observer draws, and it does nothing else.
    fn keep_observer_apart(&mut self, observer: Option<RoutineId>, others: Vec<RoutineId>) {
        let (observer, others) =
            (self.definitions.effects(observer), self.definitions.effects(others));
        let problems = [
            (
                observer.updates.first().map(|(_, span)| *span),
                "the observer cannot update the state",
            ),
            (observer.chooses, "the observer cannot use `choose`"),
            (others.draws, "only the observer can draw"),
            (others.reads_viewer, "only the observer has a `viewer`"),
        ];
        for (span, message) in
            problems.into_iter().filter_map(|(span, message)| Some((span?, message)))
        {
            self.report(
                Diagnostic::error(message)
                    .at(span)
                    .hint("agents change the state, and `observer … end` draws it"),
            );
        }
    }
}
