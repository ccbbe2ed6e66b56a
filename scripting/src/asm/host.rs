//! The bot API in ASM's values.

use std::rc::Rc;

use agon_asm::{BotCode, BotHost, Question};
use agon_core::{Game, Move, Shape, Span, Turn, Type, UNDEF, Value, Word};

use crate::api::{
    self, Answer, Api, BUILTINS, BotSession, BotValue, Builtin, KnownMoves, Member, Refusal,
    Symbol, size, tariff,
};

/// What one bot keeps of the API for a match.
pub struct AsmSession {
    session: BotSession,
    /// What each of its questions stands for.
    members: Vec<Member>,
    /// The states of earlier decisions, whose numbers mean nothing any more.
    states_before: Word,
    /// Only for a game whose moves have no type.
    known_moves: Option<KnownMoves>,
}

impl AsmSession {
    pub fn new(api: Rc<Api>, code: &BotCode) -> AsmSession {
        let member = |question: &Question| match question.function {
            Some(index) => Member::Function(index),
            None => {
                let known = BUILTINS.iter().find(|known| known.name == question.name);
                Member::Builtin(known.expect("ASM has the members of the bot API").builtin)
            }
        };
        let members = code.questions().iter().map(member).collect();
        let known_moves = api.move_encoding().is_none().then(KnownMoves::default);
        AsmSession { session: BotSession::new(api), members, states_before: 0, known_moves }
    }

    /// The move that the bot means by `value`.
    pub fn read_move(&self, game: &dyn Game, value: &Value) -> Option<Move> {
        match &self.known_moves {
            Some(known) => known.at(AsmArgument(value, None).view().integer()?),
            None => game.move_from(value),
        }
    }
}

/// One decision, as the bot's machine sees it.
pub struct AsmHost<'a, 't> {
    bot: &'a mut AsmSession,
    questions: &'a [Question],
    turn: &'a mut Turn<'t>,
    /// ASM frees nothing, so a state lasts until the end of the decision.
    states: Vec<Box<[u8]>>,
    first_state: Word,
    bytes: u64,
    pub refusal: Option<(Refusal, Span)>,
}

impl<'a, 't> AsmHost<'a, 't> {
    pub fn new(bot: &'a mut AsmSession, code: &'a BotCode, turn: &'a mut Turn<'t>) -> Self {
        let (first_state, questions, bytes) =
            (bot.states_before + 1, code.questions(), code.memory());
        AsmHost { bot, questions, turn, states: Vec::new(), first_state, bytes, refusal: None }
    }

    fn argument<'v>(&self, member: Member, value: &'v Value) -> Result<AsmArgument<'v>, Refusal> {
        let is_move = matches!(member, Member::Builtin(Builtin::After | Builtin::IsLegal));
        if !is_move || self.bot.known_moves.is_none() {
            return Ok(AsmArgument(value, None));
        }
        match self.bot.read_move(self.turn.game(), value) {
            None => Err(Refusal::error(format!("{value} is no move that the game gave"))),
            mv => Ok(AsmArgument(value, mv)),
        }
    }

    fn answer(
        &mut self,
        question: usize,
        state: Word,
        arguments: &[Value],
        words: &mut Vec<Word>,
    ) -> Result<(), Refusal> {
        let (member, ty) = (self.bot.members[question], &self.questions[question].result);
        // ASM has neither maps nor fractions, so its `playouts` takes a seat, and gives a sum.
        let own = usize::from(member == Member::Builtin(Builtin::Playouts));
        let inputs = arguments[own..].iter().map(|value| self.argument(member, value));
        let inputs: Vec<AsmArgument> = inputs.collect::<Result<_, _>>()?;
        let AsmSession { session, states_before, known_moves, .. } = &mut *self.bot;
        let position = state.checked_sub(self.first_state).and_then(|n| usize::try_from(n).ok());
        let state = match position.and_then(|position| self.states.get(position)) {
            None if state != 0 => {
                return Err(Refusal::error("a state lasts only for the decision that made it"));
            }
            state => state.map(|bytes| &**bytes),
        };
        let sets = arguments.iter().filter(|value| matches!(value, Value::Set(_)));
        session.pay(sets.map(size).sum::<u64>() * tariff::ITEM)?;
        let mut number = |mv: &Move| match known_moves.as_mut().map(|known| known.position(*mv)) {
            Some(number) => element(ty).ordinal(&[number]).ok_or_else(|| too_many_moves(ty)),
            None => Ok(mv.0),
        };
        let mut price = ty.width() as u64 / 8;
        match session.call(self.turn, state, member, &inputs)? {
            Answer::Bool(truth) => words.push(truth.into()),
            Answer::Int(number) => words.push(number.max(-Word::MAX)),
            Answer::Words(_, value) => words.extend(value),
            Answer::Move(mv) => ty.push_nth(number(&mv)?, words),
            Answer::Moves(moves) => push_set(ty, moves.iter().map(number), words)?,
            Answer::Seats(seats) => push_set(ty, seats.iter().map(|seat| Ok(seat as u64)), words)?,
            Answer::BySeat(means) => {
                let seat = self.questions[question].parameters[0].ty.ordinal_of(&arguments[0]);
                let count = inputs[0].view().integer().unwrap_or(1);
                let sum = (means[seat.unwrap_or(0) as usize] * count as f64).round();
                words.push((sum as Word).max(-Word::MAX));
            }
            Answer::State(bytes) => {
                price += tariff::state_copy(bytes);
                self.bytes += tariff::state_memory(bytes);
                self.states.push(bytes.into());
                *states_before += 1;
                words.push(*states_before);
            }
            Answer::Nothing | Answer::Facts(_) => words.resize(ty.width(), UNDEF),
        }
        session.pay(price)?;
        if self.bytes > self.turn.limits().memory { Err(Refusal::memory()) } else { Ok(()) }
    }
}

fn element(ty: &Type) -> &Type {
    if let Type::Set(element) = ty { element } else { ty }
}

fn too_many_moves(ty: &Type) -> Refusal {
    let most = element(ty).count().unwrap_or(0);
    Refusal::error(format!("a bot in ASM can tell {most} moves of a GDL game apart"))
}

fn push_set(
    ty: &Type,
    elements: impl Iterator<Item = Result<u64, Refusal>>,
    words: &mut Vec<Word>,
) -> Result<(), Refusal> {
    words.resize(ty.width(), 0);
    for element in elements {
        let element = element? as usize;
        words[element / 64] |= 1 << (element % 64);
    }
    Ok(())
}

impl BotHost for AsmHost<'_, '_> {
    fn ask(
        &mut self,
        question: usize,
        state: Word,
        arguments: &[Value],
        result: &mut Vec<Word>,
        fuel: &mut i64,
        at: Span,
    ) -> Option<()> {
        self.bot.session.fuel = *fuel;
        let answered = self.answer(question, state, arguments, result);
        *fuel = self.bot.session.fuel;
        answered.map_err(|refusal| self.refusal = Some((refusal, at))).ok()
    }

    fn show(&mut self, shape: Shape) -> u64 {
        let values = || shape.attributes.iter().map(|(_, value)| value);
        if shape.kind.is_empty() {
            let line = values().map(Value::to_string).collect::<Vec<_>>().join(" ");
            self.turn.log(&line);
            return tariff::PRINT + line.len() as u64;
        }
        let size = shape.values() as u64;
        self.turn.mark(shape);
        tariff::MARK * size
    }
}

/// A value that a bot hands over, and the move that it is the number of.
struct AsmArgument<'v>(&'v Value, Option<Move>);

impl BotValue for AsmArgument<'_> {
    const NOTHING: &'static str = "undef";

    fn view(&self) -> api::ValueView<'_> {
        match self.0 {
            Value::Undef => api::ValueView::Nothing,
            Value::Bool(truth) => api::ValueView::Bool(*truth),
            Value::Int(number) => api::ValueView::Int(*number),
            Value::Symbol(text) => api::ValueView::Text(text.as_bytes()),
            Value::Tuple(_) | Value::Set(_) | Value::Term(..) => api::ValueView::Table,
        }
    }

    fn item(&self, index: usize) -> Option<Self> {
        match self.0 {
            Value::Tuple(parts) | Value::Set(parts) => Some(AsmArgument(parts.get(index)?, None)),
            _ => None,
        }
    }

    fn field(&self, _: &Symbol) -> Option<Self> {
        None
    }

    fn fields(&self, _: usize) -> Vec<(String, Self)> {
        Vec::new()
    }

    fn known_move(&self) -> Option<Move> {
        self.1
    }
}
