//! The teacher's page, with the sources of each similar pair side by side.

use agon_runner::bots::NamedBot;
use minijinja::{Environment, Value, context};

use super::SimilarBots;
use super::groups::{SimilarGroup, SimilarPair};
use super::statements::is_generated;
use super::text::MatchedSpan;

/// More of one bot than this would make the page too slow to open.
const MAX_SHOWN_BYTES: usize = 200 << 10;
const COLOURS: usize = 5;

impl SimilarBots {
    /// A page of HTML that needs no other file and has no script.
    pub fn page(&self) -> Result<String, minijinja::Error> {
        let pair = |pair: &SimilarPair| {
            let sides = pair.bots.iter().zip(&pair.spans).map(|(bot, spans)| side(bot, spans));
            context! { why => pair.why(), sides => Vec::from_iter(sides) }
        };
        let group = |group: &SimilarGroup| {
            let pairs = Vec::from_iter(group.pairs.iter().map(pair));
            context! { bots => group.bots.clone(), pairs }
        };
        let groups = Vec::from_iter(self.groups.iter().map(group));
        let values = context! { groups, style => crate::report::STYLE };
        // The name's ending turns on the escaping of all that is filled in.
        Environment::new().render_named_str("page.html", include_str!("page.html"), values)
    }
}

/// The bot's files that have a match, or all of them if none has.
fn side(bot: &NamedBot, spans: &[MatchedSpan]) -> Value {
    let (mut files, mut room) = (Vec::new(), MAX_SHOWN_BYTES);
    for (file, (path, contents)) in bot.submission().files.iter().enumerate() {
        let own = Vec::from_iter(spans.iter().filter(|it| it.file == file));
        if is_generated(path) || (own.is_empty() && !spans.is_empty()) {
            continue;
        }
        let whole = str::from_utf8(contents).ok().filter(|_| !path.ends_with(".wasm"));
        let whole = whole.unwrap_or_default();
        let text = &whole[..whole.floor_char_boundary(room)];
        room -= text.len();
        let (mut parts, mut done) = (Vec::new(), 0);
        for MatchedSpan { span, run, .. } in own {
            let Some(matched) = text.get(span.clone()) else { break };
            parts.push(
                context! { before => &text[done..span.start], matched, colour => run % COLOURS },
            );
            done = span.end;
        }
        let hidden = contents.len() - text.len();
        files.push(context! { path, parts, rest => &text[done..], hidden });
    }
    context! { name => &bot.name, bundled => bot.is_bundled(), files }
}
