//! The [`Machine`] of a sheet: GDL's conventions, on top of whichever reasoner holds the state.

use std::sync::Arc;

use agon_core::{
    Agents, CallError, Chance, Diagnostic, Fact, MAX_LISTED_MOVES, Machine, Move, Observer,
    Playouts, RuleError, Score, Seat, Seats, Shape, Stream, Trace, Value, Word, WorkMeter,
};

use crate::network::{Batch, LANES, Lanes, LazyNetwork, NetworkReasoner};
use crate::prover_reasoner::ProverReasoner;
use crate::reasoner::{FastRng, Reasoner};
use crate::sheet::{Sheet, points};
use crate::weight::{WORK_PER_FUEL, surcharge};

/// Fewer playouts than this are faster one at a time.
const SMALLEST_BATCH: u64 = 32;

pub struct GdlMachine {
    sheet: Arc<Sheet>,
    network: Arc<LazyNetwork>,
    /// It holds the state until there is a `network_reasoner`.
    prover_reasoner: Option<ProverReasoner>,
    network_reasoner: Option<NetworkReasoner>,
    batch: Option<Batch>,
    /// Each seat's legal moves in this state. Empty until they are asked for.
    legal: Vec<Vec<Move>>,
    /// How often the state has changed: by a step, a load, or within a playout on the network.
    changes: u64,
    /// [`GdlMachine::extra_fuel`] when a bot began to pay.
    metered_from: Option<u64>,
    set_up: Arc<[Vec<Move>]>,
}

impl GdlMachine {
    pub fn new(sheet: Arc<Sheet>, network: Arc<LazyNetwork>) -> GdlMachine {
        let network_reasoner = network.after(0).cloned().map(NetworkReasoner::new);
        let legal = vec![Vec::new(); sheet.info.seats.len()];
        GdlMachine {
            sheet,
            network,
            prover_reasoner: None,
            network_reasoner,
            batch: None,
            legal,
            changes: 0,
            metered_from: None,
            set_up: Arc::default(),
        }
    }

    /// The same machine, whose initial state is the one after these joint moves.
    pub fn after(self, set_up: Arc<[Vec<Move>]>) -> GdlMachine {
        GdlMachine { set_up, ..self }
    }

    fn prover_reasoner(&mut self) -> &mut ProverReasoner {
        self.prover_reasoner.get_or_insert_with(|| ProverReasoner::new(self.sheet.clone()))
    }

    fn reasoner(&mut self) -> &mut dyn Reasoner {
        match &mut self.network_reasoner {
            Some(network_reasoner) => network_reasoner,
            None => {
                self.prover_reasoner.get_or_insert_with(|| ProverReasoner::new(self.sheet.clone()))
            }
        }
    }

    /// Hands the state over to the network, if there is one by now.
    fn speed_up(&mut self, proved_steps: u32) {
        if self.network_reasoner.is_none()
            && let Some(network) = self.network.after(proved_steps).cloned()
        {
            let snapshot = self.snapshot();
            (self.prover_reasoner, self.network_reasoner) =
                (None, Some(NetworkReasoner::new(network)));
            self.load(&snapshot);
        }
    }

    /// Hands the state over to the network, if the game can have one at all.
    fn settle_path(&mut self) {
        if self.network_reasoner.is_none() && self.network.get().is_some() {
            self.speed_up(0);
        }
    }

    /// What all work on the current path has been worth beyond the game's weight.
    fn extra_fuel(&self) -> u64 {
        match &self.network_reasoner {
            Some(network_reasoner) => {
                self.changes * surcharge(&self.sheet, &network_reasoner.network)
            }
            None => self.proof_work() / WORK_PER_FUEL,
        }
    }

    fn leave_state(&mut self) -> &mut dyn Reasoner {
        self.changes += 1;
        self.legal.iter_mut().for_each(Vec::clear);
        self.reasoner()
    }

    fn snapshot(&mut self) -> Vec<u8> {
        let mut snapshot = Vec::new();
        self.save(&mut snapshot);
        snapshot
    }

    fn moves_of(&mut self, seat: Seat) -> Result<&[Move], RuleError> {
        if self.is_terminal() || seat >= self.legal.len() {
            return Ok(&[]);
        }
        if self.legal[seat].is_empty() {
            let mut moves = std::mem::take(&mut self.legal[seat]);
            self.reasoner().legal(seat, &mut moves)?;
            if moves.is_empty() {
                return Err(self.sheet.no_legal_move(seat));
            }
            self.legal[seat] = moves;
        }
        Ok(&self.legal[seat])
    }

    fn playout(
        &mut self,
        max_steps: u32,
        rng: &mut FastRng,
        totals: &mut Playouts,
    ) -> Result<(), RuleError> {
        let mut moves = vec![Move::default(); self.legal.len()];
        for _ in 0..max_steps {
            if self.is_terminal() {
                break;
            }
            for (seat, mv) in moves.iter_mut().enumerate() {
                let legal = self.moves_of(seat)?;
                *mv = legal[rng.pick(legal.len())];
            }
            self.leave_state().step(&moves)?;
            totals.steps += 1;
        }
        for (total, goals) in totals.points.iter_mut().zip(self.reasoner().goals()?) {
            *total = total.saturating_add(points(&goals));
        }
        Ok(())
    }
}

impl Machine for GdlMachine {
    fn start(&mut self, chance: &mut Chance) -> Result<(), RuleError> {
        self.leave_state().start()?;
        self.set_up.clone().iter().try_for_each(|moves| self.step(moves, Seats::NONE, chance))
    }

    fn is_terminal(&self) -> bool {
        match &self.network_reasoner {
            Some(network_reasoner) => network_reasoner.is_terminal(),
            None => self.prover_reasoner.as_ref().is_some_and(ProverReasoner::is_terminal),
        }
    }

    fn acting(&self) -> Seats {
        if self.is_terminal() { Seats::NONE } else { Seats::first(self.legal.len()) }
    }

    fn legal(&mut self, seat: Seat, moves: &mut Vec<Move>) -> Result<(), RuleError> {
        moves.clear();
        moves.extend(self.moves_of(seat)?.iter().take(MAX_LISTED_MOVES));
        Ok(())
    }

    fn is_legal(&mut self, seat: Seat, mv: Move) -> Result<bool, RuleError> {
        Ok(self.moves_of(seat)?.contains(&mv))
    }

    fn random_move(&mut self, seat: Seat, stream: &mut Stream) -> Result<Option<Move>, RuleError> {
        let moves = self.moves_of(seat)?;
        Ok((!moves.is_empty()).then(|| moves[stream.below(moves.len() as u64) as usize]))
    }

    fn agents(&mut self) -> Result<Agents, RuleError> {
        Ok(Agents::default())
    }

    fn preset_move(&mut self, _: Seat) -> Option<Move> {
        None
    }

    fn step(&mut self, moves: &[Move], _: Seats, _: &mut Chance) -> Result<(), RuleError> {
        self.speed_up(1);
        self.leave_state().step(moves)
    }

    fn traced_step(
        &mut self,
        moves: &[Move],
        forfeits: Seats,
        chance: &mut Chance,
        trace: &mut Trace,
    ) -> Result<(), RuleError> {
        // Only the prover knows about rules.
        let snapshot = self.snapshot();
        self.prover_reasoner().load(&snapshot[1..], snapshot[0] != 0);
        self.prover_reasoner().trace(moves, trace)?;
        self.step(moves, forfeits, chance)
    }

    fn scores(&mut self) -> Result<Vec<Score>, RuleError> {
        let goals = self.reasoner().goals()?;
        if self.is_terminal() {
            goals
                .iter()
                .enumerate()
                .try_for_each(|(seat, goals)| self.sheet.check_goals(seat, goals))?;
        }
        Ok(goals.iter().map(|goals| Score { points: points(goals), tiebreak: 0 }).collect())
    }

    fn ending(&mut self) -> Option<String> {
        None
    }

    /// A snapshot is whether the state is terminal, then its facts' codes in ascending order.
    fn save(&mut self, snapshot: &mut Vec<u8>) {
        snapshot.clear();
        snapshot.push(u8::from(self.is_terminal()));
        self.reasoner().save(snapshot);
    }

    fn load(&mut self, snapshot: &[u8]) {
        self.leave_state().load(&snapshot[1..], snapshot[0] != 0);
    }

    fn facts(&mut self, _: Option<Seat>) -> Result<Vec<Fact>, RuleError> {
        let snapshot = self.snapshot();
        let (mut code, mut facts) = (&snapshot[1..], Vec::new());
        while !code.is_empty() {
            let (name, arguments) = match self.sheet.rules.vocabulary.decode(&mut code) {
                Value::Term(name, arguments) => (name, arguments),
                Value::Symbol(name) => (name, Vec::new()),
                number => (number.to_string().into(), Vec::new()),
            };
            facts.push(Fact { name, arguments, value: None });
        }
        Ok(facts)
    }

    fn call(
        &mut self,
        _: usize,
        _: Option<Seat>,
        _: &[Word],
        _: &mut [Word],
    ) -> Result<(), CallError> {
        Err(CallError::Failed(Diagnostic::error("a GDL game has facts, but no functions").into()))
    }

    fn guess(&mut self, _: Seat, _: &mut Chance) -> Result<(), RuleError> {
        Ok(())
    }

    fn playouts(
        &mut self,
        mut count: u64,
        max_steps: u32,
        batched: bool,
        stream: &mut Stream,
    ) -> Result<Playouts, RuleError> {
        let mut totals = Playouts { steps: 0, points: vec![0; self.legal.len()] };
        let mut rng = FastRng::new(stream);
        // Batches draw their moves differently, so their use must not depend on what ran before.
        self.settle_path();
        if let Some(network_reasoner) = &mut self.network_reasoner {
            let (sheet, network) = (&*self.sheet, &*network_reasoner.network);
            while batched && count >= SMALLEST_BATCH {
                let lanes = count.min(LANES as u64);
                count -= lanes;
                let batch = self.batch.get_or_insert_with(|| Batch::new(network));
                let (state, lanes) = (network_reasoner.state(), Lanes::first(lanes as usize));
                batch.play(sheet, network, state, lanes, max_steps, &mut rng, &mut totals)?;
            }
            network_reasoner.playouts(sheet, count, max_steps, &mut rng, &mut totals)?;
            self.changes += totals.steps;
            return Ok(totals);
        }
        let snapshot = self.snapshot();
        for _ in 0..count {
            let played = self.playout(max_steps, &mut rng, &mut totals);
            self.load(&snapshot);
            played?;
        }
        Ok(totals)
    }
}

impl Observer for GdlMachine {
    fn scene(&mut self, _: Option<Seat>) -> Result<Vec<Shape>, RuleError> {
        Ok(Vec::new())
    }
}

impl WorkMeter for GdlMachine {
    fn proof_work(&self) -> u64 {
        self.prover_reasoner.as_ref().map_or(0, ProverReasoner::work)
    }

    fn allow_loop_fuel(&mut self, fuel: u64) {
        // What a bot pays must not depend on how much the game has been played.
        self.settle_path();
        if self.network_reasoner.is_none() {
            self.prover_reasoner().allow(fuel.saturating_add(1).saturating_mul(WORK_PER_FUEL));
        }
        self.metered_from = Some(self.extra_fuel());
    }

    fn take_loop_fuel(&mut self) -> u64 {
        if let Some(prover_reasoner) = &mut self.prover_reasoner {
            prover_reasoner.allow(u64::MAX);
        }
        self.metered_from.take().map_or(0, |before| self.extra_fuel() - before)
    }
}
