//! Bots in ASM.

mod host;

use std::rc::Rc;

use agon_asm::{BotCode, BotFailure, BotMachine};
use agon_core::{Bot, Chance, Diagnostic, FaultKind, Place, SourceFile, Span, Stop, Turn};

use self::host::{AsmHost, AsmSession};
use crate::Submission;
use crate::api::{Api, Refusal};
use crate::sandbox::BotFactory;
use crate::stack::on_deep_stack;

pub(crate) fn compile(api: Rc<Api>, submission: Rc<Submission>) -> Result<BotFactory, Stop> {
    let file = |name: &str| {
        Ok::<_, Stop>(SourceFile {
            name: name.to_owned(),
            text: submission.source(name)?.to_owned(),
        })
    };
    let folder = &submission.entry[..submission.entry.rfind('/').map_or(0, |slash| slash + 1)];
    let mut unreadable = None;
    let code = agon_asm::compile_bot(file(&submission.entry)?, api.info(), &mut |module| {
        let wanted = format!("{folder}{module}.asm");
        let (name, _) =
            submission.files.iter().find(|(own, _)| own.eq_ignore_ascii_case(&wanted))?;
        file(name).map_err(|why| unreadable = Some(why)).ok()
    });
    let code = code.map_err(|mistakes| {
        let first = || stop(FaultKind::Load, &mistakes.items[0], &mistakes.files, &submission);
        unreadable.unwrap_or_else(first)
    })?;
    Ok(Box::new(move || {
        Box::new(AsmBot {
            bot: AsmSession::new(api.clone(), &code),
            submission: submission.clone(),
            code: code.clone(),
            machine: None,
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
    bot: AsmSession,
    submission: Rc<Submission>,
    code: BotCode,
    machine: Option<BotMachine>,
}

impl AsmBot {
    fn run(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        let (starts, budget) = (self.machine.is_none(), turn.budget());
        let machine = self
            .machine
            .get_or_insert_with(|| self.code.machine(Chance::of_match(turn.stream().seed())));
        let mut host = AsmHost::new(&mut self.bot, &self.code, turn);
        let decision = on_deep_stack(0, || machine.run(starts, budget, &mut host));
        let refusal = host.refusal;
        turn.spend(decision.fuel);
        let at = |span| Some(place(span, self.code.files(), &self.submission));
        if let Some(chosen_move) = decision.chosen_move {
            let mv = self.bot.read_move(turn.game(), &chosen_move);
            if !mv.is_some_and(|mv| turn.propose(mv)) {
                let shown = mv.map_or(chosen_move, |mv| turn.game().move_value(mv));
                return Err(turn.refuse_move(&shown.to_string(), at(self.code.where_it_moves())));
            }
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
