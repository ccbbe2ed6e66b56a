//! The games and bots that come with Agon. Listing them compiles nothing.

use std::fmt;

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Catalog {
    pub games: Vec<CatalogItem>,
    /// The bots that play any game.
    pub bots: Vec<CatalogItem>,
}

#[derive(Debug, Serialize)]
pub struct CatalogItem {
    pub name: &'static str,
    pub file: &'static str,
    pub summary: String,
    /// A game's own bots, from the weakest to the strongest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bots: Vec<CatalogItem>,
}

impl Catalog {
    pub fn bundled() -> Catalog {
        let game = |(name, (file, text)): (&'static str, &(&'static str, &str))| {
            // Of two games with one name, the later goes by its file's name.
            let is_first = agon_games::find(name).is_some_and(|(first, _)| first == *file);
            let summary = first_sentence(text);
            let bots = if is_first { bots(Some(name)) } else { Vec::new() };
            CatalogItem { name: if is_first { name } else { file }, file, summary, bots }
        };
        Catalog {
            games: agon_games::names().zip(agon_games::GAMES).map(game).collect(),
            bots: bots(None),
        }
    }
}

fn bots(game: Option<&str>) -> Vec<CatalogItem> {
    let own = agon_bots::BOTS.iter().filter(|bot| bot.game() == game);
    own.map(|bot| CatalogItem {
        name: bot.name(),
        file: bot.file(),
        summary: first_sentence(bot.text),
        bots: Vec::new(),
    })
    .collect()
}

/// The first sentence of the comment at the head of a file.
fn first_sentence(text: &str) -> String {
    let marks = ['-', ';', '/'];
    let comment = text.lines().take_while(|line| line.starts_with(marks));
    let lines = comment.map(|line| line.trim_start_matches(marks).trim());
    let paragraph = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    paragraph.split_inclusive(". ").next().unwrap_or_default().trim_end().to_owned()
}

impl fmt::Display for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let section = |f: &mut fmt::Formatter<'_>, title: &str, items: &[CatalogItem]| {
            writeln!(f, "{title}")?;
            items
                .iter()
                .try_for_each(|item| writeln!(f, "  {:<14} {}", item.name, item.summary))?;
            writeln!(f)
        };
        section(f, "Games", &self.games)?;
        section(f, "Bots for any game", &self.bots)?;
        for game in self.games.iter().filter(|game| !game.bots.is_empty()) {
            section(f, &format!("Bots for {}", game.name), &game.bots)?;
        }
        writeln!(f, "`agon describe GAME` tells more, and `agon play GAME` plays a match.")
    }
}
