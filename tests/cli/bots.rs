//! Small bots that several tests use, and ways to read what they did.

use serde_json::Value;

/// Takes the last direction that is safe for one step.
pub const CAUTIOUS: &str = "\
function decide(game)
  local head = game.getHead(game.me)
  for _, direction in ipairs(game.legal()) do
    local p = game.newPosition(head, direction)
    if game.insideLimits(p) and game.isFreeOfSnakes(p) then
      game.direction = direction
    end
  end
end
";

/// Plays any game.
pub const FIRST_MOVE: &str = "function decide(game) return game.legal()[1] end\n";

/// Plays any game.
pub const DICE: &str =
    "function decide(game) local moves = game.legal() return moves[math.random(#moves)] end\n";

pub const ENDLESS: &str = "function decide(game) while true do end end\n";

/// The words of a command line that has no spaces inside an argument.
pub fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// One field of each object in a JSON list.
pub fn column(list: &Value, field: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

/// A bot's row in a tournament's JSON.
#[track_caller]
pub fn standing<'a>(standings: &'a Value, bot: &str) -> &'a Value {
    standings["standings"].as_array().unwrap().iter().find(|row| row["bot"] == bot).unwrap()
}
