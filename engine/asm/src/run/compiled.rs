//! What all machines of one game share: its checked rules and their machine code.

use std::sync::{Arc, OnceLock};

use agon_core::{Diagnostic, GameInfo, RuleError, Source, Type};

use super::code::Code;
use super::instance::{Instance, Schema};
use crate::hir::{Definitions, Program};
use crate::ir::{Problem, Unit};
use crate::layout::Layout;
use crate::lower::{self, Options, Plan};
use crate::types::{self, Range};

/// The units that are compiled when they are first needed.
#[derive(Clone, Copy)]
pub(super) enum SideUnit {
    Extra,
    Traced,
    Playouts,
    RandomMatches,
}

impl SideUnit {
    pub const COUNT: usize = 4;
}

pub(super) struct CompiledGame {
    pub info: GameInfo,
    pub program: Program,
    pub plan: Plan,
    pub move_type: Type,
    /// Per offered function, the range of each word of its arguments.
    pub argument_ranges: Vec<Vec<Range>>,
    pub counts_rounds: bool,
    pub starts_by_chance: bool,
    pub main: Arc<Code>,
    extra: Unit,
    sides: [OnceLock<Result<Arc<Code>, RuleError>>; SideUnit::COUNT],
}

impl Schema for CompiledGame {
    fn definitions(&self) -> &Definitions {
        &self.program.definitions
    }

    fn layout(&self) -> &Layout {
        &self.plan.layout
    }
}

impl CompiledGame {
    pub fn new(
        source: Source,
        program: Program,
        optimise: bool,
    ) -> Result<CompiledGame, RuleError> {
        let definitions = &program.definitions;
        // One that only the parameters decide is a mistake in the settings, not in a match.
        for (invariant, message) in &program.invariants {
            if definitions.effects([*invariant]).varies().is_none()
                && lower::constant(definitions, *invariant)? == [0]
            {
                let broken = Problem::Invariant(message.clone())
                    .explain(definitions.routines[*invariant].span, &[]);
                return Err(Diagnostic { hints: Vec::new(), ..broken }
                    .hint("choose other values for the parameters")
                    .into());
            }
        }
        let (plan, mut units) = lower::settle(definitions, optimise, |plan| {
            [lower::extra_unit(&program, plan), lower::main_unit(&program, plan)]
        })?;
        let argument_ranges = program.offered.iter().map(|offered| {
            offered.function.parameters.iter().flat_map(|p| word_ranges(&p.ty)).collect()
        });
        let mut info = info(source, &program);
        for (function, is_metered) in info.functions.iter_mut().zip(&units[1].metered) {
            function.is_metered = *is_metered;
        }
        Ok(CompiledGame {
            info,
            move_type: definitions.stored[program.controlled].ty.clone(),
            argument_ranges: argument_ranges.collect(),
            counts_rounds: units.iter().any(|unit| unit.counts_rounds),
            main: Arc::new(Code::new(&units[1], false)?),
            extra: units.swap_remove(0),
            starts_by_chance: starts_by_chance(&program),
            sides: Default::default(),
            plan,
            program,
        })
    }
}

/// A set's last word may have no bits beyond its universe.
fn word_ranges(ty: &Type) -> Vec<Range> {
    let Type::Set(element) = ty else { return types::ranges(ty) };
    let bits = |word: u64| element.count().unwrap_or(0) - 64 * word;
    (0..ty.width() as u64)
        .map(|word| if bits(word) < 64 { (0, !(-1 << bits(word))) } else { crate::ir::ANY })
        .collect()
}

fn members(ty: &Type) -> Vec<String> {
    (0..ty.count().unwrap_or(0)).map(|ordinal| ty.nth(ordinal).to_string()).collect()
}

fn starts_by_chance(program: &Program) -> bool {
    program.definitions.effects(program.init.iter().copied()).chooses.is_some()
}

fn info(source: Source, program: &Program) -> GameInfo {
    let definitions = &program.definitions;
    let (controlled, of_step) = (
        &definitions.stored[program.controlled],
        definitions.effects([program.fire, program.after_step]),
    );
    let mut updates: Vec<_> = of_step.updates.iter().map(|(_, span)| *span).collect();
    updates.retain(|span| !crate::modules::is_standard(&source.files[span.file as usize]));
    updates.sort_unstable();
    let has_secrets = definitions.stored.iter().any(|stored| stored.visible.is_some());
    let mut scored = definitions.effects([program.score]).reads.into_iter();
    let scores_unseen = scored
        .any(|(id, _)| !definitions.stored[id].public || definitions.stored[id].visible.is_some());
    let end_rules = [Some(program.terminal), program.ending, Some(program.score), program.tiebreak];
    GameInfo {
        source,
        doc: program.doc.clone(),
        seats: members(&program.seat),
        seat_range: program.seat_range,
        settings: program.settings.clone(),
        controlled: controlled.name.to_string(),
        controlled_doc: program.controlled_doc.clone(),
        move_type: Some(controlled.ty.clone()),
        functions: program.offered.iter().map(|offered| offered.function.clone()).collect(),
        fuel: program.fuel,
        weight: crate::weight::of_step(program),
        score_range: None,
        has_chance: of_step.chooses.is_some() || starts_by_chance(program),
        has_secrets,
        has_secret_scores: has_secrets && scores_unseen,
        can_guess: program.guess.is_some(),
        draws: program.observer.is_some(),
        agents: members(&program.agent),
        updates,
        end_rules: end_rules.iter().flatten().map(|id| definitions.routines[*id].span).collect(),
    }
}

impl CompiledGame {
    pub fn instance(self: &Arc<Self>, side: SideUnit) -> Result<Instance, RuleError> {
        let code = self.sides[side as usize].get_or_init(|| {
            let unit = match side {
                SideUnit::Extra => return Code::new(&self.extra, false).map(Arc::new),
                SideUnit::Playouts => lower::playout_unit(&self.program, &self.plan)?,
                SideUnit::RandomMatches => lower::random_match_unit(&self.program, &self.plan)?,
                SideUnit::Traced => {
                    let (layout, options) =
                        (Layout::of(self.definitions())?, Options { optimise: false, trace: true });
                    lower::traced_unit(
                        &self.program,
                        &Plan { layout, optional: self.plan.optional.clone(), options },
                    )?
                }
            };
            Code::new(&unit.0, false).map(Arc::new)
        });
        Ok(Instance::new(self.clone(), code.clone()?))
    }
}
