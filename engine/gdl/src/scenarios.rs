//! Runs a sheet's scenarios, which make moves from the initial state and expect sentences to hold.

use agon_core::{
    Chance, Diagnostic, Diagnostics, Fact, Game, Machine, Move, RuleError, ScenarioResult, Seats,
    Source, SourceFile, Span, Value, listed,
};

use crate::Reason;
use crate::kif::{self, Expr, Form};
use crate::position::BotsPart;

pub struct Scenario<'a> {
    pub title: String,
    pub parts: Vec<ScenarioPart<'a>>,
}

pub enum ScenarioPart<'a> {
    Move(Span, &'a [Expr<'a>]),
    Expect(&'a [Expr<'a>]),
}

/// Runs the scenarios in the file `tests` on the sheet in `source`.
pub fn run_scenarios(
    source: Source,
    tests: &SourceFile,
) -> Result<Vec<ScenarioResult>, Diagnostics> {
    let game = crate::compile(source)?;
    let expressions = kif::read_all(&tests.text).map_err(mistake_in(tests))?;
    let mut results = Vec::new();
    for expr in &expressions {
        if let (Scenario { title, parts }, None) =
            read(expr, &tests.text).map_err(mistake_in(tests))?
        {
            let failure = ScenarioRun::new(&*game, tests).all(&parts).err();
            results.push(ScenarioResult { title, failure });
        }
    }
    Ok(results)
}

pub fn mistake_in(file: &SourceFile) -> impl Fn(RuleError) -> Diagnostics {
    |error| Diagnostics { files: vec![file.clone()], items: vec![*error] }
}

/// A scenario, and if it is a test position, the part that the bot plays.
pub fn read<'a>(
    expr: &'a Expr<'a>,
    text: &str,
) -> Result<(Scenario<'a>, Option<BotsPart<'a>>), RuleError> {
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
            let is_play = |part| keyword(part).is_ok_and(|(word, _)| word == "play");
            let (parts, rest) =
                parts.split_at(parts.iter().position(is_play).unwrap_or(parts.len()));
            let scenario = Scenario {
                title: title.iter().map(|word| written(word, text)).collect::<Vec<_>>().join(" "),
                parts: parts.iter().map(part).collect::<Result<_, _>>()?,
            };
            let bots_part = rest.split_first().map(|(play, rest)| BotsPart::read(play, rest));
            Ok((scenario, bots_part.transpose()?))
        }
        _ => Err(refuse(expr, "a scenario with a title and something to do").into()),
    }
}

pub fn keyword<'a>(expr: &'a Expr<'a>) -> Result<(String, &'a [Expr<'a>]), RuleError> {
    expr.split().map(|(word, rest)| (word.to_lowercase(), rest))
}

pub fn written<'a>(expr: &Expr, text: &'a str) -> &'a str {
    &text[expr.span.start as usize..expr.span.end as usize]
}

/// A failure carries its files, since it may point into the sheet or into the scenarios.
pub struct ScenarioRun<'a> {
    game: &'a dyn Game,
    pub machine: Box<dyn Machine>,
    pub tests: &'a SourceFile,
    /// The state before the latest step, and the moves made there.
    arrival: Option<(Vec<Fact>, Vec<Value>)>,
    /// The joint moves so far.
    pub made: Vec<Vec<Move>>,
}

impl<'a> ScenarioRun<'a> {
    pub fn new(game: &'a dyn Game, tests: &'a SourceFile) -> ScenarioRun<'a> {
        ScenarioRun { game, machine: game.machine(), tests, arrival: None, made: Vec::new() }
    }

    pub fn all(&mut self, parts: &[ScenarioPart]) -> Result<(), Diagnostics> {
        self.ask(|machine| machine.start(&mut Chance::first_outcome()))?;
        parts.iter().try_for_each(|part| match part {
            ScenarioPart::Move(span, moves) => self.step(*span, moves),
            ScenarioPart::Expect(sentences) => {
                sentences.iter().try_for_each(|one| self.expect(one))
            }
        })
    }

    pub fn ask<T>(
        &mut self,
        question: impl FnOnce(&mut dyn Machine) -> Result<T, RuleError>,
    ) -> Result<T, Diagnostics> {
        question(&mut *self.machine).map_err(|error| Diagnostics {
            files: self.game.info().source.files.clone(),
            items: vec![*error],
        })
    }

    pub fn failure_at(&self, span: Span, error: Diagnostic) -> Diagnostics {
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
        self.fire(moves)
    }

    pub fn fire(&mut self, moves: Vec<Move>) -> Result<(), Diagnostics> {
        let game = self.game;
        let before = self.ask(|machine| machine.facts(None))?;
        self.arrival = Some((before, moves.iter().map(|mv| game.move_value(*mv)).collect()));
        self.ask(|machine| machine.step(&moves, Seats::NONE, &mut Chance::first_outcome()))?;
        self.made.push(moves);
        Ok(())
    }

    pub fn expect(&mut self, expr: &Expr) -> Result<(), Diagnostics> {
        self.refutation(expr)?.map_or(Ok(()), Err)
    }

    /// Why the sentence does not hold. It is an error if the rules give it no meaning.
    pub fn refutation(&mut self, expr: &Expr) -> Result<Option<Diagnostics>, Diagnostics> {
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
            return Ok(None);
        }
        let reasons = proofs.iter().take(1).map(ToString::to_string);
        let error = reasons.fold(Diagnostic::error("this is not so"), Diagnostic::hint);
        Ok(Some(self.failure_at(expr.span, error)))
    }
}
