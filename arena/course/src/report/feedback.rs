//! A folder per student, to be sent to that student alone. It shows nothing private of anyone else.

use agon_tournament::Outcome;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::grading::ClassResults;
use super::output::slugs;
use super::pages::{Pages, STYLE};
use super::replays::{self, ReplayFile};
use super::{BotOverview, ReportError};
use crate::grades::Grade;

/// A replay's page is some fifty times the size of its file, so a large class gets the files.
const MAX_CLASS_WITH_PAGES: usize = 200;

pub fn write(
    pages: &Pages<'_>,
    class: &ClassResults,
    grades: &[Grade<'_>],
) -> Result<(), ReportError> {
    let (overview, as_pages) = (pages.overview, grades.len() <= MAX_CLASS_WITH_PAGES);
    // A replay file holds the seed, and so the secrets of every seat.
    let as_pages = as_pages || overview.game.info().has_secrets;
    let folders = slugs(grades.iter().map(|grade| &grade.submitter.name[..]));
    // A few students at a time, since a record with its logs can be large.
    for (grades, folders) in grades.chunks(32).zip(folders.chunks(32)) {
        let mut files = Vec::new();
        for (grade, folder) in grades.iter().zip(folders) {
            let (submitter, mut played) = (grade.submitter, Value::from(()));
            if let Some(profile) = overview.bot_of(submitter) {
                let bot = profile.standing.index;
                let mut replays = Vec::new();
                for (outcome, step, why) in worth_watching(profile, overview.plan.seats) {
                    let file = format!(
                        "match-{}.{}",
                        replays.len() + 1,
                        if as_pages { replays::PAGE } else { replays::FILE }
                    );
                    let link = step
                        .filter(|_| as_pages)
                        .map_or(file.clone(), |step| format!("{file}#step={step}"));
                    replays.push(pages.replay_link(outcome, &link, &why));
                    let seat = outcome.seats.iter().position(|seat| seat.bot == bot);
                    files.push(ReplayFile {
                        path: format!("feedback/{folder}/{file}"),
                        record: pages.record(outcome)?,
                        seat,
                    });
                }
                played = context! {
                    it => pages.card(bot),
                    opponents => pages.opponents(bot),
                    tally => Serde(&profile.tally),
                    faults => Serde(Vec::from_iter(profile.faults.iter().map(|sample| &sample.fault))),
                    grading_faults => Serde(class.further_faults(overview, submitter)),
                    fuel => overview.plan.limits.fuel,
                    replays,
                    as_pages,
                };
            }
            let name = submitter.public_name().unwrap_or(&submitter.name);
            let style = Value::from_safe_string(STYLE.to_owned());
            let attached = grade.attachments.iter().any(|(path, _)| path.starts_with("bot"));
            let receipt = Serde(&grade.receipt);
            let values = context! { name, submitter => Serde(submitter), grade => Serde(grade), receipt, attached, played, style };
            for (path, bytes) in &grade.attachments {
                pages.output.write(&format!("feedback/{folder}/{path}"), bytes)?;
            }
            pages.write(&format!("feedback/{folder}/index.html"), "feedback.html", values)?;
        }
        replays::write_all(pages, &files)?;
    }
    Ok(())
}

/// Up to two matches, each with the step to open it at and the reason for watching.
fn worth_watching<'a>(
    profile: &'a BotOverview<'_>,
    seats: usize,
) -> Vec<(&'a Outcome, Option<u32>, String)> {
    let BotOverview { highlights, faults, .. } = profile;
    if profile.load_fault().is_some() {
        return Vec::new();
    }
    let fault =
        faults.first().map(|it| (&it.outcome, Some(it.fault.step), "Where it faults".to_owned()));
    let picks = match seats {
        1 => vec![(&highlights.worst, "Its lowest score"), (&highlights.best, "Its highest score")],
        _ => vec![
            (&highlights.worst, "Lost to the weakest bot that beat it"),
            (&highlights.rival, "Lost to the next bot to overtake"),
            (&highlights.best, "Its best win"),
            (&highlights.tie, "A tie"),
        ],
    };
    let picks =
        picks.into_iter().filter_map(|(pick, why)| Some((pick.get()?, None, why.to_owned())));
    let mut chosen: Vec<(&Outcome, _, _)> = Vec::new();
    for candidate in fault.into_iter().chain(picks) {
        if chosen.len() < 2 && chosen.iter().all(|(other, ..)| other.number != candidate.0.number) {
            chosen.push(candidate);
        }
    }
    chosen
}
