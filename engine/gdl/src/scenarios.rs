//! Runs a sheet's scenarios, which make moves from the initial state and expect sentences to hold.

use agon_core::{
    Chance, Diagnostic, Diagnostics, Fact, Game, Machine, RuleError, ScenarioResult, Seats, Source,
    SourceFile, Span, Value, listed,
};

use crate::Reason;
use crate::kif::{self, Expr, Form};

struct Scenario<'a> {
    title: String,
    parts: Vec<ScenarioPart<'a>>,
}

enum ScenarioPart<'a> {
    Move(Span, &'a [Expr<'a>]),
    Expect(&'a [Expr<'a>]),
}

/// Runs the scenarios in the file `tests` on the sheet in `source`.
pub fn run_scenarios(
    source: Source,
    tests: &SourceFile,
) -> Result<Vec<ScenarioResult>, Diagnostics> {
    let game = crate::compile(source)?;
    let mistake =
        |error: RuleError| Diagnostics { files: vec![tests.clone()], items: vec![*error] };
    let expressions = kif::read_all(&tests.text).map_err(mistake)?;
    let run = |expr| {
        let Scenario { title, parts } = read(expr, &tests.text).map_err(mistake)?;
        let mut run = ScenarioRun { game: &*game, machine: game.machine(), tests, arrival: None };
        Ok(ScenarioResult { title, failure: run.all(&parts).err() })
    };
    expressions.iter().map(run).collect()
}

fn read<'a>(expr: &'a Expr<'a>, text: &str) -> Result<Scenario<'a>, RuleError> {
    let refuse = |expr: &Expr, what: &str| {
        Diagnostic::error(format!("this is not {what}"))
            .at(expr.span)
            .hint("write `(scenario (its title) (move MOVE…) (expect SENTENCE…) …)`")
    };
    let part = |part: &'a Expr<'a>| match keyword(part)? {
        (word, moves) if word == "move" => Ok(ScenarioPart::Move(part.span, moves)),
        (word, sentences @ [_, ..]) if word == "expect" => Ok(ScenarioPart::Expect(sentences)),
        _ => Err(RuleError::from(refuse(part, "a `move`, or an `expect` with a sentence"))),
    };
    match keyword(expr)? {
        (word, [Expr { form: Form::List(title), .. }, parts @ ..])
            if word == "scenario" && !parts.is_empty() =>
        {
            Ok(Scenario {
                title: title.iter().map(|word| written(word, text)).collect::<Vec<_>>().join(" "),
                parts: parts.iter().map(part).collect::<Result<_, _>>()?,
            })
        }
        _ => Err(refuse(expr, "a scenario with a title and something to do").into()),
    }
}

fn keyword<'a>(expr: &'a Expr<'a>) -> Result<(String, &'a [Expr<'a>]), RuleError> {
    expr.split().map(|(word, rest)| (word.to_lowercase(), rest))
}

fn written<'a>(expr: &Expr, text: &'a str) -> &'a str {
    &text[expr.span.start as usize..expr.span.end as usize]
}

/// A failure carries its files, since it may point into the sheet or into the scenarios.
struct ScenarioRun<'a> {
    game: &'a dyn Game,
    machine: Box<dyn Machine>,
    tests: &'a SourceFile,
    /// The state before the latest step, and the moves made there.
    arrival: Option<(Vec<Fact>, Vec<Value>)>,
}

impl ScenarioRun<'_> {
    fn all(&mut self, parts: &[ScenarioPart]) -> Result<(), Diagnostics> {
        self.ask(|machine| machine.start(&mut Chance::first_outcome()))?;
        parts.iter().try_for_each(|part| match part {
            ScenarioPart::Move(span, moves) => self.step(*span, moves),
            ScenarioPart::Expect(sentences) => {
                sentences.iter().try_for_each(|one| self.expect(one))
            }
        })
    }

    fn ask<T>(
        &mut self,
        question: impl FnOnce(&mut dyn Machine) -> Result<T, RuleError>,
    ) -> Result<T, Diagnostics> {
        question(&mut *self.machine).map_err(|error| Diagnostics {
            files: self.game.info().source.files.clone(),
            items: vec![*error],
        })
    }

    fn failure_at(&self, span: Span, error: Diagnostic) -> Diagnostics {
        Diagnostics { files: vec![self.tests.clone()], items: vec![error.at(span)] }
    }

    fn step(&mut self, span: Span, given: &[Expr]) -> Result<(), Diagnostics> {
        let (game, roles) = (self.game, &self.game.info().seats);
        if self.machine.is_terminal() {
            return Err(self.failure_at(span, Diagnostic::error("the match is already over")));
        }
        if given.len() != roles.len() {
            let message = format!("this needs a move for each of: {}", listed(roles, 64));
            return Err(self.failure_at(span, Diagnostic::error(message)));
        }
        let mut moves = Vec::new();
        for (seat, expr) in given.iter().enumerate() {
            match game.read_move(&mut written(expr, &self.tests.text)) {
                Some(mv) if self.ask(|machine| machine.is_legal(seat, mv))? => moves.push(mv),
                _ => {
                    let message = format!("this is not a legal move for {}", roles[seat]);
                    return Err(self.failure_at(expr.span, Diagnostic::error(message)));
                }
            }
        }
        let before = self.ask(|machine| machine.facts(None))?;
        self.arrival = Some((before, moves.iter().map(|mv| game.move_value(*mv)).collect()));
        self.ask(|machine| machine.step(&moves, Seats::NONE, &mut Chance::first_outcome()))
    }

    fn expect(&mut self, expr: &Expr) -> Result<(), Diagnostics> {
        let (wanted, sentence) = match keyword(expr) {
            Ok((word, [sentence])) if word == "not" => (false, sentence),
            _ => (true, expr),
        };
        let state = self.ask(|machine| machine.facts(None))?;
        let arrival = self.arrival.as_ref().map(|(facts, moves)| (&facts[..], &moves[..]));
        let question = written(sentence, &self.tests.text);
        let proofs =
            crate::why(&self.game.info().source, &state, arrival, question).map_err(|error| {
                self.failure_at(sentence.span, Diagnostic { labels: Vec::new(), ..*error })
            })?;
        if proofs.iter().any(|proof| proof.reason != Reason::Fails) == wanted {
            return Ok(());
        }
        let reasons = proofs.iter().take(1).map(ToString::to_string);
        Err(self.failure_at(
            expr.span,
            reasons.fold(Diagnostic::error("this is not so"), Diagnostic::hint),
        ))
    }
}
