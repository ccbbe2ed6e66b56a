//! A bot in ASM: a module with functions of its own, which sees a game only as its seat does.

use std::collections::BTreeMap;

use agon_core::{Diagnostic, GameInfo, Parameter, Span, Type, Value, closest, listed};

use super::Checker;
use crate::hir::{Body, BotProgram, Expr, ExprKind, StoredId};
use crate::modules::Modules;
use crate::syntax::ast::{Call, DeclarationKind as Kind};
use crate::{Question, questions, types};

/// The names that a game gives its bots.
pub struct GameNames<'a> {
    info: &'a GameInfo,
    pub seat: Type,
    types: BTreeMap<String, Type>,
    /// Where the bot's update of its controlled function lands.
    chosen_move: StoredId,
}

impl GameNames<'_> {
    pub fn ty(&self, name: &str) -> Option<Type> {
        self.types.get(name).cloned()
    }

    /// Where the seats start among the game's agents, if `ty` is the type of those.
    pub fn first_seat_in(&self, ty: &Type) -> Option<i64> {
        let (Type::Enum(agents), Type::Enum(seats)) = (ty, &self.seat) else { return None };
        let first =
            agents.members.windows(seats.members.len()).position(|run| run == seats.members);
        first.filter(|_| agents.name == "Agent").map(|first| first as i64)
    }

    pub fn has(&self, name: &str) -> bool {
        self.names().any(|known| known == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let functions = self.info.functions.iter().map(|function| function.name.as_str());
        let members = self.types.values().flat_map(|ty| match ty {
            Type::Enum(members) => members.members.as_slice(),
            _ => &[],
        });
        (functions
            .chain(self.types.keys().map(String::as_str))
            .chain(members.map(|member| &**member)))
        .chain([self.info.controlled.as_str(), "move", "legalMoves", "game"])
    }
}

fn collect_types(ty: &Type, named: &mut BTreeMap<String, Type>) {
    match ty {
        Type::Enum(members) if members.name != "Text" => {
            drop(named.insert(members.name.clone(), ty.clone()))
        }
        Type::Record(record) => {
            named.extend(record.name.clone().map(|name| (name, ty.clone())));
            record.fields.iter().for_each(|field| collect_types(field, named));
        }
        Type::Set(element) => collect_types(element, named),
        _ => {}
    }
}

/// `game`
fn real_state(span: Span) -> Expr {
    let number = super::expressions::number(span, 0);
    let number = Expr { span, ty: Type::INT, kind: ExprKind::Fit(Box::new(number)) };
    Expr { span, ty: questions::state_type(), kind: ExprKind::Tuple(vec![number]) }
}

/// The bot, unless there are `errors`.
pub fn check_bot(
    modules: &Modules,
    game: &GameInfo,
    errors: &mut Vec<Diagnostic>,
) -> Option<BotProgram> {
    let mut checker = Checker::new(modules, &[], Some(game), errors);
    checker.check_every_declaration();
    let program = checker.bot();
    program.filter(|_| errors.is_empty())
}

impl<'a> Checker<'a> {
    pub(super) fn game_names(&mut self, info: &'a GameInfo) -> GameNames<'a> {
        let (seat, move_type) =
            (types::enumeration("Seat", &info.seats), questions::move_type(info));
        let mut named = BTreeMap::from([
            ("Move".to_owned(), move_type.clone()),
            ("State".to_owned(), questions::state_type()),
        ]);
        let signatures = info
            .functions
            .iter()
            .flat_map(|f| f.parameters.iter().map(|p| &p.ty).chain([&f.result]));
        signatures.chain([&seat, &move_type]).for_each(|ty| collect_types(ty, &mut named));
        self.definitions.external = questions::all(info, &seat, &move_type);
        // Wider than a move, so that a number out of range reaches the referee as an illegal move.
        let chosen_move = self.add_stored(
            self.main_origin(&info.controlled),
            &[],
            types::widen(&move_type),
            |_| None,
        );
        GameNames { info, seat, types: named, chosen_move }
    }

    fn ask(&mut self, state: Expr, question: usize, arguments: Vec<Expr>, span: Span) -> Expr {
        let Question { parameters, result, .. } = self.definitions.external[question].clone();
        let types = parameters.into_iter().map(|parameter| parameter.ty);
        let types: Vec<Type> = [questions::state_type()].into_iter().chain(types).collect();
        let arguments = self.fit_all([state].into_iter().chain(arguments).collect(), &types);
        self.frame.effects.reads_game = Some(span);
        Expr { span, ty: result, kind: ExprKind::External(question, arguments) }
    }

    fn ask_with(&mut self, state: Expr, question: usize, call: &'a Call, span: Span) -> Expr {
        let parameters = self.definitions.external[question].parameters.clone();
        let names: Vec<&str> = parameters.iter().map(|parameter| &*parameter.name).collect();
        match self.arguments(call, &names, span) {
            Some(arguments) => self.ask(state, question, arguments, span),
            None => self.unknown(span),
        }
    }

    /// A member that every game has, without arguments.
    fn ask_game(&mut self, name: &str, span: Span) -> Expr {
        let question = self.definitions.external.iter().position(|known| known.name == name);
        self.ask(real_state(span), question.expect("every game has it"), Vec::new(), span)
    }

    /// `state.name(arguments)`
    pub(super) fn ask_state(&mut self, state: Expr, call: &'a Call, span: Span) -> Expr {
        let (name, known) = (call.name.text.as_str(), &self.definitions.external);
        let is_fixed = |one: &Question| one.function.is_some() || !questions::OPEN.contains(&name);
        let named = known.iter().enumerate().filter(|(_, one)| one.name == name && is_fixed(one));
        let best = named.min_by_key(|(_, one)| one.parameters.len().abs_diff(call.arguments.len()));
        if let Some((question, _)) = best {
            return self.ask_with(state, question, call, span);
        }
        if questions::OPEN.contains(&name) {
            return self.ask_openly(state, call, span);
        }
        let mut names: Vec<&str> = known.iter().map(|question| &*question.name).collect();
        names.dedup();
        let hint = match closest(name, names.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("it has {}", listed(names, 60)),
        };
        let error = Diagnostic::error(format!("a state has no `{name}`")).at(call.name.span);
        self.mistake(error.hint(hint))
    }

    /// Makes a question for just the types of this call's arguments.
    fn ask_openly(&mut self, state: Expr, call: &'a Call, span: Span) -> Expr {
        let arguments: Vec<Expr> =
            call.arguments.iter().map(|argument| self.expression(&argument.value)).collect();
        let parameter = |given: &Expr| Parameter { name: String::new(), ty: given.ty.clone() };
        self.definitions.external.push(Question {
            name: call.name.text.clone(),
            function: None,
            parameters: arguments.iter().map(parameter).collect(),
            result: Type::Bool,
        });
        self.ask(state, self.definitions.external.len() - 1, arguments, span)
    }

    pub(super) fn own_seat(&mut self, span: Span) -> Expr {
        self.ask_game("me", span)
    }

    /// A use of one of the game's functions or enum members.
    pub(super) fn call_game(&mut self, call: &'a Call, span: Span) -> Option<Expr> {
        let (game, name) = (self.game.as_ref()?, call.name.text.as_str());
        let info = game.info;
        let is_member = |ty: &&Type| {
            matches!(ty, Type::Enum(_)) && ty.ordinal_of(&Value::symbol(name)).is_some()
        };
        let owner = [&game.seat].into_iter().chain(game.types.values()).find(is_member).cloned();
        if let Some(ty) = owner {
            return Some(self.arguments(call, &[], span).map_or_else(
                || Expr { span, ty: types::unknown(), kind: ExprKind::Undef },
                |_| self.member(ty, name, span),
            ));
        }
        if name == info.controlled || name == "move" {
            self.require_own_seat(call, span);
            return Some(self.ask_game("move", span));
        }
        if let Some(setting) =
            info.settings.iter().find(|setting| setting.name == name && game.has(name))
            && let (Value::Int(value), []) = (&setting.value, call.arguments.as_slice())
        {
            return Some(super::expressions::number(span, *value));
        }
        if let function @ Some(_) = info.functions.iter().position(|known| known.name == name) {
            let question = self.definitions.external.iter().position(|q| q.function == function)?;
            return Some(self.ask_with(real_state(span), question, call, span));
        }
        let value = match name {
            "game" => real_state(span),
            "legalMoves" => self.ask_game("legal", span),
            _ => return None,
        };
        Some(self.arguments(call, &[], span).map_or_else(|| self.unknown(span), |_| value))
    }

    fn require_own_seat(&mut self, call: &Call, span: Span) {
        if call.arguments.len() > 1
            || !call.arguments.iter().all(|argument| super::builtins::is_self(&argument.value))
        {
            let error = Diagnostic::error("a bot has only its own seat's move").at(span);
            self.report(error.hint(format!("write `{}(self)`", call.name.text)));
        }
    }

    /// Of the game's functions, a bot may update only its own controlled one.
    pub(super) fn game_location(
        &mut self,
        target: &'a Call,
        span: Span,
    ) -> Option<(StoredId, Vec<Expr>)> {
        let (name, GameNames { info, chosen_move, .. }) = (&target.name.text, self.game.as_ref()?);
        let (controlled, chosen_move) = (&info.controlled, *chosen_move);
        if name != controlled && name != "move" {
            let own =
                if controlled.is_empty() { "move".into() } else { format!("{controlled}(self)") };
            let error = Diagnostic::error(format!("a bot cannot update the game's `{name}`"))
                .at(target.name.span);
            self.report(error.hint(format!("it can update `{own}` and its own dynamic functions")));
            return None;
        }
        self.require_own_seat(target, span);
        Some((chosen_move, Vec::new()))
    }

    fn bot(mut self) -> Option<BotProgram> {
        let for_games = self.select(|declaration| match declaration.kind {
            Kind::Stored { controlled, .. } => controlled.then_some(()),
            Kind::Seats { .. }
            | Kind::Fuel(_)
            | Kind::Visible { .. }
            | Kind::AfterStep(_)
            | Kind::Observer(_)
            | Kind::Guess { .. }
            | Kind::Invariant { .. }
            | Kind::Scenario { .. } => Some(()),
            _ => None,
        });
        for (id, ()) in for_games {
            let error = Diagnostic::error("this belongs in a game's rules, not in a bot");
            self.report(
                error
                    .at(self.origin(id).span)
                    .hint("a bot has functions, actions, `init` and one `agent`"),
            );
        }
        let init = self.init();
        let agent = self.single("agent", |d| {
            if let Kind::Agent { body, .. } = &d.kind { Some(body) } else { None }
        });
        let Some((id, body)) = agent else {
            self.report_missing("how the bot decides", "agent decide … end");
            return None;
        };
        let decide = self.routine(self.origin(id), &[], |this| Body::Action(this.rule(body)));
        Some(BotProgram {
            chosen_move: self.game?.chosen_move,
            definitions: self.definitions,
            init,
            decide,
        })
    }
}
