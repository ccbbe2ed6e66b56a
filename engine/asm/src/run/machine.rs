//! The [`Machine`] of an ASM game. Its state lives in the main unit's memory, and is copied to
//! another unit when that one has work to do.

use std::ops::Range;
use std::sync::Arc;

use agon_core::{
    Agents, CallError, Chance, Diagnostic, Fact, MAX_LISTED_MOVES, Machine, Move, Observer,
    Playouts, RuleError, Score, Seat, Seats, Shape, Stream, Trace, Type, UNDEF, Word, WorkMeter,
};

use super::compiled::{CompiledGame, SideUnit};
use super::instance::{Instance, Schema, put_words, words};
use crate::hir::StoredId;
use crate::layout::{self, Cells};
use crate::lower::{Extra, Main};

/// How many random moves are tried before all are asked about.
const TRIES: usize = 1000;

pub struct AsmMachine {
    pub(super) game: Arc<CompiledGame>,
    main: Instance,
    sides: [Option<Instance>; SideUnit::COUNT],
    state: Range<usize>,
    seats: Seats,
    move_count: u64,
    firing: u64,
    terminal: bool,
    listed: Vec<Move>,
}

impl AsmMachine {
    pub(super) fn new(game: &Arc<CompiledGame>) -> AsmMachine {
        AsmMachine {
            state: layout::STATE as usize..game.plan.layout.state_end as usize,
            seats: Seats::first(game.info.seats.len()),
            move_count: game.move_type.count().unwrap_or(0),
            game: game.clone(),
            main: Instance::new(game.clone(), game.main.clone()),
            sides: Default::default(),
            firing: 0,
            terminal: false,
            listed: Vec::new(),
        }
    }

    fn refresh(&mut self) {
        let mut status = words(self.main.memory(), layout::FIRING);
        (self.firing, self.terminal) =
            (status.next().unwrap_or(0) as u64, status.next() == Some(1));
    }

    /// Runs `job` on another unit in the current state. With `keeps`, its state becomes ours.
    pub(super) fn on<T>(
        &mut self,
        side: SideUnit,
        keeps: bool,
        job: impl FnOnce(&mut Instance) -> Result<T, RuleError>,
    ) -> Result<T, RuleError> {
        let instance = match &mut self.sides[side as usize] {
            Some(instance) => instance,
            empty => empty.insert(self.game.instance(side)?),
        };
        let all = self.state.start..self.game.plan.layout.end as usize;
        instance.memory()[all.clone()].copy_from_slice(&self.main.memory()[all.clone()]);
        let result = job(instance)?;
        if keeps {
            self.main.memory()[all.clone()].copy_from_slice(&instance.memory()[all]);
            self.refresh();
        }
        Ok(result)
    }

    /// Appends the legal moves, up to `most` of them.
    fn list(&mut self, seat: Seat, most: usize, moves: &mut Vec<Move>) -> Result<(), RuleError> {
        if !self.acting().contains(seat) {
            return Ok(());
        }
        if self.game.program.legal.is_none() {
            moves.extend((0..self.move_count).take(most).map(Move));
        } else if self.game.program.legal_moves.is_some() {
            self.main.call(Main::Legal as usize, seat as Word, 0)?;
            for (word, base) in
                words(self.main.memory(), layout::EXCHANGE).zip((0..self.move_count).step_by(64))
            {
                moves.extend(Seats(word as u64).iter().map(|bit| Move(base + bit as u64)));
            }
        } else {
            for mv in (0..self.move_count).map(Move) {
                if moves.len() == most {
                    break;
                }
                moves.extend(self.is_legal(seat, mv)?.then_some(mv));
            }
        }
        Ok(())
    }

    /// Whether `viewer` sees the offered function's value for these arguments.
    fn sees(
        &mut self,
        function: usize,
        viewer: Seat,
        arguments: &[Word],
    ) -> Result<bool, RuleError> {
        put_words(self.main.memory(), layout::EXCHANGE, arguments.iter().copied());
        Ok(self.main.call(Main::Offered as usize + 2 * function + 1, viewer as Word, 0)? != 0)
    }

    fn add_facts(
        &mut self,
        id: StoredId,
        viewer: Option<Seat>,
        facts: &mut Vec<Fact>,
    ) -> Result<(), RuleError> {
        let game = self.game.clone();
        let (stored, region) = (&game.definitions().stored[id], game.plan.layout.regions[id]);
        let guard = game
            .program
            .offered
            .iter()
            .position(|offered| stored.visible.is_some() && offered.visible == stored.visible);
        let (mut value, mut arguments, undefined) =
            (Vec::new(), Vec::new(), stored.ty.count().map_or(UNDEF, |count| count as Word));
        for index in 0..region.locations {
            let address = (region.offset + index * region.cells.size()) as usize;
            let mut cells = region.cells.read(self.main.memory(), address).peekable();
            if cells.peek() == Some(&undefined) && !matches!(stored.ty, Type::Set(_)) {
                continue;
            }
            value.clear();
            value.extend(cells);
            arguments.clear();
            stored.arguments(index.into(), &mut arguments);
            let is_seen = match (viewer, guard) {
                (Some(viewer), Some(function)) => self.sees(function, viewer, &arguments)?,
                (Some(_), None) => stored.visible.is_none(),
                (None, _) => true,
            };
            if is_seen {
                Cells::unpack(&stored.ty, &mut value);
                let arguments = Type::decode_all(&stored.parameters, &arguments);
                facts.push(Fact {
                    name: stored.name.clone(),
                    arguments,
                    value: Some(stored.ty.decode(&value)),
                });
            }
        }
        Ok(())
    }

    /// Runs one of the units that play random matches.
    fn play_at_random(
        &mut self,
        unit: SideUnit,
        count: u64,
        max_steps: u32,
        stream: &mut Stream,
    ) -> Result<Playouts, RuleError> {
        let (seats, has_chance) = (self.seats.len(), self.game.info.has_chance);
        if count == 0 {
            return Ok(Playouts { steps: 0, points: vec![0; seats] });
        }
        self.on(unit, false, |instance| {
            put_words(
                instance.memory(),
                layout::EXCHANGE,
                [stream.word() as Word].into_iter().chain(std::iter::repeat_n(0, seats)),
            );
            if has_chance {
                instance.store.data_mut().chance = Chance::of_match(stream.seed());
            }
            let steps =
                instance.call(0, count.min(i64::MAX as u64) as Word, max_steps.into())? as u64;
            Ok(Playouts {
                steps,
                points: words(instance.memory(), layout::EXCHANGE + 8).take(seats).collect(),
            })
        })
    }

    #[cold]
    fn refuse_arguments(&self, function: usize) -> CallError {
        let function = &self.game.info.functions[function];
        let types: Vec<String> =
            function.parameters.iter().map(|p| format!("{} : {}", p.name, p.ty)).collect();
        CallError::Failed(
            Diagnostic::error(format!(
                "an argument is outside the types of `{}({})`",
                function.name,
                types.join(", ")
            ))
            .into(),
        )
    }
}

fn put_moves(instance: &mut Instance, moves: &[Move]) {
    put_words(instance.memory(), layout::MOVES, moves.iter().map(|mv| mv.0 as Word));
}

impl Machine for AsmMachine {
    fn start(&mut self, chance: &mut Chance) -> Result<(), RuleError> {
        self.main.call_with(Main::Start as usize, 0, chance)?;
        self.refresh();
        if self.game.program.scenarios.is_empty() {
            Ok(())
        } else {
            super::position::set_up(self, chance)
        }
    }

    fn is_terminal(&self) -> bool {
        self.terminal
    }

    fn acting(&self) -> Seats {
        Seats(self.firing & self.seats.0)
    }

    fn agents(&mut self) -> Result<Agents, RuleError> {
        Ok(Agents {
            active: self.main.call(Main::Active as usize, 0, 0)? as u64,
            firing: self.firing,
        })
    }

    fn legal(&mut self, seat: Seat, moves: &mut Vec<Move>) -> Result<(), RuleError> {
        moves.clear();
        self.list(seat, MAX_LISTED_MOVES, moves)
    }

    fn is_legal(&mut self, seat: Seat, mv: Move) -> Result<bool, RuleError> {
        let is_move = self.acting().contains(seat) && mv.0 < self.move_count;
        Ok(is_move
            && (self.game.program.legal.is_none()
                || self.main.call(Main::IsLegal as usize, seat as Word, mv.0 as Word)? != 0))
    }

    fn random_move(&mut self, seat: Seat, stream: &mut Stream) -> Result<Option<Move>, RuleError> {
        for _ in 0..if self.game.program.legal_moves.is_none() && self.acting().contains(seat) {
            TRIES
        } else {
            0
        } {
            let mv = Move(stream.below(self.move_count));
            if self.is_legal(seat, mv)? {
                return Ok(Some(mv));
            }
        }
        let mut moves = std::mem::take(&mut self.listed);
        moves.clear();
        self.list(seat, usize::MAX, &mut moves)?;
        self.listed = moves;
        Ok(self.listed.get(stream.below(self.listed.len() as u64) as usize).copied())
    }

    fn preset_move(&mut self, seat: Seat) -> Option<Move> {
        let region = self.game.plan.layout.regions[self.game.program.controlled];
        let code = region
            .cells
            .read(self.main.memory(), region.offset as usize + seat * region.cells.size() as usize)
            .next()?;
        Some(Move(code as u64)).filter(|mv| mv.0 < self.move_count)
    }

    fn step(
        &mut self,
        moves: &[Move],
        forfeits: Seats,
        chance: &mut Chance,
    ) -> Result<(), RuleError> {
        put_moves(&mut self.main, moves);
        self.main.call_with(Main::Step as usize, (forfeits.0 & self.seats.0) as Word, chance)?;
        self.refresh();
        Ok(())
    }

    fn traced_step(
        &mut self,
        moves: &[Move],
        forfeits: Seats,
        chance: &mut Chance,
        trace: &mut Trace,
    ) -> Result<(), RuleError> {
        let forfeits = (forfeits.0 & self.seats.0) as Word;
        self.on(SideUnit::Traced, true, |instance| {
            put_moves(instance, moves);
            instance.store.data_mut().trace = Some(std::mem::take(trace));
            let result = instance.call_with(0, forfeits, chance);
            *trace = instance.store.data_mut().trace.take().unwrap_or_default();
            result.map(drop)
        })
    }

    fn scores(&mut self) -> Result<Vec<Score>, RuleError> {
        self.main.call(Main::Scores as usize, 0, 0)?;
        let cells: Vec<Word> =
            words(self.main.memory(), layout::EXCHANGE).take(2 * self.seats.len()).collect();
        Ok(cells
            .as_chunks()
            .0
            .iter()
            .map(|&[points, tiebreak]| Score { points, tiebreak })
            .collect())
    }

    fn ending(&mut self) -> Option<String> {
        let text = self.main.call(Main::Ending as usize, 0, 0).ok()?;
        Some(self.game.program.text.nth(text.try_into().ok()?).to_string())
    }

    fn save(&mut self, snapshot: &mut Vec<u8>) {
        snapshot.clear();
        snapshot.extend_from_slice(&self.main.memory()[self.state.clone()]);
    }

    fn load(&mut self, snapshot: &[u8]) {
        let (memory, program, layout) =
            (self.main.memory(), &self.game.program, &self.game.plan.layout);
        memory[self.state.clone()].copy_from_slice(snapshot);
        if program.definitions.stored[program.controlled].transient {
            let region = layout.regions[program.controlled];
            for seat in 0..region.locations {
                region.cells.write(
                    memory,
                    (region.offset + seat * region.cells.bytes) as usize,
                    &[self.move_count as Word],
                );
            }
        }
        self.refresh();
    }

    fn facts(&mut self, viewer: Option<Seat>) -> Result<Vec<Fact>, RuleError> {
        let (game, mut facts) = (self.game.clone(), Vec::new());
        for (id, stored) in game.definitions().stored.iter().enumerate() {
            if !stored.transient && (stored.public || viewer.is_none()) {
                self.add_facts(id, viewer, &mut facts)?;
            }
        }
        Ok(facts)
    }

    fn call(
        &mut self,
        function: usize,
        viewer: Option<Seat>,
        arguments: &[Word],
        result: &mut [Word],
    ) -> Result<(), CallError> {
        let ranges = &self.game.argument_ranges[function];
        if arguments.len() != ranges.len()
            || arguments.iter().zip(ranges).any(|(word, range)| !(range.0..=range.1).contains(word))
        {
            return Err(self.refuse_arguments(function));
        }
        if let Some(viewer) = viewer.filter(|_| self.game.info.functions[function].is_hidden)
            // The reason for a failure could give the secret away.
            && !self.sees(function, viewer, arguments).unwrap_or(false)
        {
            return Err(CallError::Hidden);
        }
        // Finding the unit's memory costs as much as a small function, so most calls do without.
        if arguments.len() > 2 {
            put_words(self.main.memory(), layout::EXCHANGE, arguments.iter().copied());
        }
        let [a, b] = [0, 1].map(|index| arguments.get(index).copied().unwrap_or(0));
        let entry = Main::Offered as usize + 2 * function;
        let first = self.main.call(entry, a, b).map_err(CallError::Failed)?;
        match result {
            [only] => *only = first,
            _ => result
                .iter_mut()
                .zip(words(self.main.memory(), layout::EXCHANGE))
                .for_each(|(result, word)| *result = word),
        }
        Ok(())
    }

    fn guess(&mut self, viewer: Seat, chance: &mut Chance) -> Result<(), RuleError> {
        if !self.game.info.has_secrets {
            return Ok(());
        }
        self.on(SideUnit::Extra, true, |instance| {
            instance.call_with(Extra::Guess as usize, viewer as Word, chance).map(drop)
        })
        .map_err(|error| error.hint("this was in `guess`, which must work from any view").into())
    }

    fn playouts(
        &mut self,
        count: u64,
        max_steps: u32,
        _batched: bool,
        stream: &mut Stream,
    ) -> Result<Playouts, RuleError> {
        self.play_at_random(SideUnit::Playouts, count, max_steps, stream)
    }

    fn random_matches(
        &mut self,
        count: u64,
        max_steps: u32,
        _batched: bool,
        stream: &mut Stream,
    ) -> Result<Playouts, RuleError> {
        if self.game.starts_by_chance {
            return self.play_at_random(SideUnit::RandomMatches, count, max_steps, stream);
        }
        self.start(&mut Chance::first_outcome())?;
        self.play_at_random(SideUnit::Playouts, count, max_steps, stream)
    }
}

impl Observer for AsmMachine {
    fn scene(&mut self, viewer: Option<Seat>) -> Result<Vec<Shape>, RuleError> {
        if !self.game.info.draws {
            return Ok(Vec::new());
        }
        let viewer = viewer.unwrap_or(self.seats.len()) as Word;
        self.on(SideUnit::Extra, false, |instance| {
            let drawn = instance.call(Extra::Scene as usize, viewer, 0);
            let shapes = std::mem::take(&mut instance.store.data_mut().shapes);
            drawn.map(|_| shapes)
        })
    }
}

impl WorkMeter for AsmMachine {
    fn take_loop_fuel(&mut self) -> u64 {
        if !self.game.counts_rounds {
            return 0;
        }
        let take = |instance: &mut Instance| {
            let fuel = words(instance.memory(), layout::LOOP_FUEL).next().unwrap_or(0);
            put_words(instance.memory(), layout::LOOP_FUEL, [0]);
            fuel as u64
        };
        let instances = self.sides.iter_mut().flatten().chain([&mut self.main]);
        instances.map(take).fold(0, u64::saturating_add)
    }
}
