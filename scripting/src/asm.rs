//! Bots in ASM.

use std::rc::Rc;

use agon_asm::{BotCode, BotFailure, BotMachine, Senses};
use agon_core::{
    Bot, Chance, Diagnostic, FaultKind, Place, Shape, SourceFile, Span, Stop, Turn, Value, Word,
};

use crate::Submission;
use crate::api::{Api, Refusal, VALUES_PER_MATCH, failed_call, tariff};
use crate::sandbox::Factory;
use crate::stack::on_deep_stack;

pub(crate) fn compile(api: Rc<Api>, submission: Rc<Submission>) -> Result<Factory, Stop> {
    let file = |(name, bytes): &(String, Vec<u8>)| SourceFile {
        name: name.clone(),
        text: String::from_utf8_lossy(bytes).into_owned(),
    };
    let named = |name: &str| {
        submission.files.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(file)
    };
    let entry = named(&submission.entry)
        .unwrap_or(SourceFile { name: submission.entry.clone(), text: String::new() });
    let folder = &submission.entry[..submission.entry.rfind('/').map_or(0, |slash| slash + 1)];
    let code = agon_asm::compile_bot(entry, api.info(), &mut |module| {
        named(&format!("{folder}{module}.asm"))
    })
    .map_err(|mistakes| stop(FaultKind::Load, &mistakes.items[0], &mistakes.files, &submission))?;
    Ok(Box::new(move || {
        Box::new(AsmBot {
            api: api.clone(),
            submission: submission.clone(),
            code: code.clone(),
            machine: None,
            drawn: 0,
        })
    }))
}

fn place(span: Option<Span>, files: &[SourceFile], submission: &Submission) -> Place {
    match span {
        Some(span) => {
            submission.place(&files[span.file as usize].name, Some(span.line(files) as u32))
        }
        None => submission.place(&submission.entry, None),
    }
}

fn stop(
    kind: FaultKind,
    error: &Diagnostic,
    files: &[SourceFile],
    submission: &Submission,
) -> Stop {
    let notes = error
        .labels
        .iter()
        .map(|(span, text)| (span.line(files), text))
        .filter(|(_, text)| !text.is_empty());
    let notes =
        notes.map(|(line, text)| format!("line {line}: {text}")).chain(error.hints.iter().cloned());
    let message = [error.message.clone()].into_iter().chain(notes).collect::<Vec<_>>().join("; ");
    Stop::new(
        kind,
        Some(place(error.labels.first().map(|(span, _)| *span), files, submission)),
        message,
    )
}

struct AsmBot {
    api: Rc<Api>,
    submission: Rc<Submission>,
    code: BotCode,
    machine: Option<BotMachine>,
    /// The values in the shapes drawn so far.
    drawn: u64,
}

/// One decision, as the bot's machine sees it.
struct View<'a, 't> {
    api: &'a Api,
    turn: &'a mut Turn<'t>,
    drawn: &'a mut u64,
    refusal: Option<(Refusal, Span)>,
}

fn size(value: &Value) -> u64 {
    match value {
        Value::Tuple(parts) | Value::Set(parts) => 1 + parts.iter().map(size).sum::<u64>(),
        _ => 1,
    }
}

impl Senses for View<'_, '_> {
    fn call(
        &mut self,
        function: usize,
        arguments: &[Word],
        result: &mut [Word],
        at: Span,
    ) -> Option<u64> {
        let called = self.turn.call(function, arguments, result);
        self.refusal =
            called.err().map(|error| (failed_call(self.api, function, arguments, error), at));
        self.refusal
            .is_none()
            .then(|| tariff::CALL + tariff::function(&self.api.info().functions[function]))
    }

    fn seat(&mut self) -> Word {
        self.turn.seat() as Word
    }

    fn standing_move(&mut self) -> Option<u64> {
        self.turn.standing_move().map(|mv| mv.0)
    }

    fn legal_moves(&mut self, set: &mut [Word]) -> u64 {
        let mut moves = Vec::new();
        self.turn.legal(&mut moves);
        moves.iter().for_each(|mv| set[mv.0 as usize / 64] |= 1 << (mv.0 % 64));
        tariff::CALL + tariff::listing(self.api.info(), moves.len())
    }

    fn show(&mut self, shape: Shape) -> u64 {
        let values = || shape.attributes.iter().map(|(_, value)| value);
        if shape.kind.is_empty() {
            let line = values().map(Value::to_string).collect::<Vec<_>>().join(" ");
            self.turn.log(&line);
            return tariff::PRINT + line.len() as u64;
        }
        let size = 1 + values().map(size).sum::<u64>();
        *self.drawn += size;
        if *self.drawn <= VALUES_PER_MATCH {
            self.turn.mark(shape);
        }
        tariff::MARK * size
    }
}

impl AsmBot {
    fn run(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        let (starts, budget) = (self.machine.is_none(), turn.budget());
        let machine = self
            .machine
            .get_or_insert_with(|| self.code.machine(Chance::of_match(turn.stream().seed())));
        let mut view = View { api: &self.api, turn, drawn: &mut self.drawn, refusal: None };
        let decision = on_deep_stack(0, || machine.run(starts, budget, &mut view))?;
        let refusal = view.refusal;
        turn.spend(decision.fuel);
        let at = |span| Some(place(span, self.code.files(), &self.submission));
        if let Some(wish) = decision.wish
            && !turn.game().move_from(&wish).is_some_and(|mv| turn.propose(mv))
        {
            return Err(turn.refuse_move(&wish.to_string(), at(self.code.where_it_moves())));
        }
        match (decision.failure, refusal) {
            (_, Some((refusal, span))) => Err(refusal.stop(turn, at(Some(span)))),
            (Some(BotFailure::Error(error)), _) => {
                Err(stop(FaultKind::Error, &error, self.code.files(), &self.submission))
            }
            (Some(_), _) => Err(Refusal::fuel().stop(turn, at(Some(self.code.agent())))),
            (None, None) => Ok(()),
        }
    }
}

impl Bot for AsmBot {
    fn start(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        if self.code.memory() > turn.limits().memory {
            return Err(Refusal::memory()
                .stop(turn, Some(self.submission.place(&self.submission.entry, None))));
        }
        self.run(turn)
    }

    fn decide(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        self.run(turn)
    }
}
