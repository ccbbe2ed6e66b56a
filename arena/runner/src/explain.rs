//! What only one rule language can say about a game.

use agon_analysis::Walk;
use agon_core::{Diagnostic, Fact, Firing, Game, Language, Location, RuleError};

/// What compiles but is probably a mistake.
pub fn warnings(game: &dyn Game) -> Vec<Diagnostic> {
    let source = &game.info().source;
    match source.language {
        Language::Gdl => agon_gdl::warnings(source),
        Language::Asm => Vec::new(),
    }
}

/// Why `question` holds where the walk is. In GDL that is a proof. In ASM it is the update that
/// last set each location that the question names.
pub fn why(game: &dyn Game, walk: &mut Walk<'_>, question: &str) -> Result<String, RuleError> {
    let answers = match game.info().source.language {
        Language::Gdl => proofs(game, walk, question)?,
        Language::Asm => last_updates(game, walk, question)?,
    };
    Ok(answers.join("\n"))
}

fn proofs(game: &dyn Game, walk: &mut Walk<'_>, question: &str) -> Result<Vec<String>, RuleError> {
    let state = walk.machine().facts(None)?;
    let moves: Vec<_> = walk.last_moves().iter().flatten().map(|mv| game.move_value(*mv)).collect();
    let earlier = walk.depth().checked_sub(1).map(|depth| walk.machine_at(depth).facts(None));
    let earlier = earlier.transpose()?;
    let arrival = earlier.as_deref().map(|facts| (facts, &moves[..]));
    let proofs = agon_gdl::why(&game.info().source, &state, arrival, question)?;
    Ok(proofs.iter().map(ToString::to_string).collect())
}

fn last_updates(
    game: &dyn Game,
    walk: &mut Walk<'_>,
    question: &str,
) -> Result<Vec<String>, RuleError> {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    // The question may be a whole fact, copied from the state.
    let asked = squeezed(question.split_once('=').map_or(question, |(location, _)| location));
    let facts = walk.machine().facts(None)?;
    let mut open: Vec<(&Fact, Location)> = (facts.iter())
        .map(|fact| (fact, Location { name: fact.name.clone(), arguments: fact.arguments.clone() }))
        .filter(|(_, location)| asked == *location.name || asked == squeezed(&location.to_string()))
        .collect();
    if open.is_empty() {
        let error = Diagnostic::error(format!("the state has no fact `{}`", question.trim()))
            .suggest(&asked, facts.iter().map(|fact| &*fact.name))
            .hint("in ASM rules, ask about a location that has a value, or a whole function");
        return Err(error.into());
    }
    let files = &game.info().source.files;
    let mut answers = Vec::new();
    for step in (1..=walk.depth()).rev() {
        let trace = walk.trace(step)?;
        open.retain(|(fact, location)| {
            let reason = |Firing { span, update }: &Firing| {
                let update =
                    update.as_ref().filter(|update| update.location() == Some(location))?;
                let (file, line) = (&files[span.file as usize].name, span.line(files));
                Some(format!("\n  {update}  in step {step}, by {file}:{line}"))
            };
            let reasons: String = trace.iter().filter_map(reason).collect();
            answers.extend((!reasons.is_empty()).then(|| format!("{fact}{reasons}")));
            reasons.is_empty()
        });
    }
    answers.extend(
        open.iter().map(|(fact, _)| format!("{fact}\n  no rule has updated it since the start")),
    );
    Ok(answers)
}
