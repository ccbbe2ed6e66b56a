//! Reading the state and moving.

use agon_core::FaultKind::{Error, Forbidden, Fuel, Illegal, Load};
use agon_core::{Limits, Value};

use crate::support::*;

#[test]
fn values_arrive_as_lua_values() {
    let prints = |body, expected| prints(&SNAKE, body, expected);
    prints("print(game.me, game.width, game.hunger, game.size('red'))", "yellow 20 false 3");
    prints("print(table.concat(game.legal(), ' '))", "north east south west");
    prints("print(table.concat(game.setOfSnakes, ' '), #game.seats)", "yellow red 2");
    prints("print(game.cell(game.me, 4), game.turn, game.terminal)", "nil yellow false");
    prints("print(game.newPosition({ x = 1, y = 2 }, 'west'))", "(0, 2)");
    prints("print('at ' .. game.newPosition({ 1, 2.0 }, 'north'))", "at (1, 3)");
    prints("print(game:size(game.me), #game:legal(), game.isLegal('up'))", "3 4 false");
}

#[test]
fn equal_records_are_one_table() {
    let body = "
        local head = game.getHead(game.me)
        local back = game.newPosition(game.newPosition(head, 'east'), 'west')
        local far = game.newPosition({ x = 1 << 40, y = 0 }, 'north')
        local seen = { [head] = 'head', [far] = 'far' }
        collectgarbage()
        print(back == head, seen[back], seen[game.newPosition({ x = 1 << 40, y = 2 }, 'south')])";
    prints(&SNAKE, body, "true head far");
}

#[test]
fn records_that_differ_are_never_confused() {
    let body = "
        for _, x in ipairs { -1025, -1024, -1, 0, 1, 3071, 3072, 4096, 1 << 32 } do
          for _, y in ipairs { -1026, -1025, 0, 3070, 3071, 4095 } do
            local p = game.newPosition({ x = x, y = y }, 'north')
            assert(p.x == x and p.y == y + 1)
          end
        end
        print('fine')";
    prints(&SNAKE, body, "fine");
}

#[test]
fn repeated_questions_get_current_answers_at_one_price() {
    let body = "
        local function price(f, ...) local before = game.fuel f(...) return before - game.fuel end
        local p, own = game.getHead(game.me), { x = 1, y = 1 }
        assert(price(game.insideLimits, p) == price(game.insideLimits, p))
        assert(game.insideLimits(own)) own.x = 0 assert(not game.insideLimits(own))
        assert(game.turns(game.me) + 1 == game.after('north').turns(game.me))
        assert(game.setOfSnakes ~= game.setOfSnakes and not pcall(game.cell, game.me, 1 + (1 << 32)))
        for i = 1, 30 do
          assert(game.newPosition(p, 'east').x == p.x + 1)
          collectgarbage()
          local _ = { x = -1, y = -1 }
        end
        print(game.turns(game.me))";
    let seat = Harness::new(&SNAKE).alone(&deciding(body), 1);
    assert_eq!(seat.faults, []);
    assert_eq!(seat.log.iter().map(|line| &*line.text).collect::<Vec<_>>(), ["0", "1"]);
}

#[test]
fn mistakes_say_what_was_meant() {
    let error = |body, part| faults(&SNAKE, body, Error, part);
    error(
        "\n\nreturn game.gethead(game.me)",
        "bot.lua:3: `game` has no `gethead`; did you mean `getHead`?",
    );
    error("return game.fork().apply('north')", "did you mean `after`?");
    error("return game.size()", "`size(s)` takes 1 argument, not 0");
    error("return game.size('yelow')", "did you mean \"yellow\"?");
    error("return game.cell(game.me, 0)", "`i` must be an integer from 1 to 20, not 0");
    error(
        "return game.insideLimits({ x = 1.5, y = 2 })",
        "a record (x: Int, y: Int), not {x = 1.5, y = 2}",
    );
    error("return game.insideLimits(nil)", "not nil");
    error("return game.width()", "attempt to call a number value (field 'width')");
}

#[test]
fn the_last_accepted_move_stands() {
    let moves = |body: &str| {
        let harness = Harness::new(&SNAKE);
        let bot = harness.compile(&deciding(body));
        harness.play(&[&bot, &bot], 1).move_texts
    };
    assert_eq!(moves("return 'east'"), ["east"]);
    assert_eq!(moves("game.direction = 'west' game.move = 'east'"), ["east"]);
    assert_eq!(moves("game.direction = 'east' return 'west'"), ["east"]);
    assert_eq!(moves("game.direction = 'east' game.direction = 'banana'"), ["east"]);
    assert_eq!(moves("if not done then done = true return 'east' end"), ["east"]);
    assert_eq!(moves("game.direction = 'east' while true do end"), ["east"]);
    prints(&SNAKE, "game.move = 'west' print(game.direction)", "west");
}

#[test]
fn an_illegal_move_lists_the_legal_ones() {
    let message =
        "\"banana\" is not a legal move now; the legal moves are north, east, south, west";
    faults(&SNAKE, "\ngame.direction = 'banana'", Illegal, &format!("bot.lua:2: {message}"));
    faults(&SNAKE, "\n\nreturn 'banana'", Illegal, &format!("bot.lua:3: {message}"));
    faults(&SNAKE, "pcall(function() game.move = 7 end)", Illegal, "7 is not a legal move");
    faults(&SNAKE, "game.move = nil", Illegal, "nil is not a legal move");
}

#[test]
fn nothing_else_can_be_written() {
    let forbidden = |body, part| faults(&SNAKE, body, Forbidden, part);
    forbidden(
        "game.vitaminPos = game.getHead(game.me)",
        "bot.lua:1: `game.vitaminPos` cannot be set",
    );
    forbidden("game.directoin = 'north'", "did you mean `direction`?");
    forbidden("game.me = 'red'", "a bot sets only `game.direction`");
    forbidden("game.fork().direction = 'north'", "a forked state never changes");
    for write in [
        "p.x = 1",
        "p.z = 1",
        "p[1] = 1",
        "local key = 'x' p[key] = 1",
        "rawset(p, 'x', 1)",
        "table.insert(p, 1)",
        "setmetatable(p, nil)",
        "setmetatable({}, { __newindex = p }).x = 1",
        "load('x = 1', 'chunk', 't', p)()",
        "pcall(function() p.x = 1 end)",
    ] {
        let seat =
            Harness::new(&SNAKE).alone(&deciding(&format!("local p = game.vitaminPos {write}")), 1);
        has_fault(&seat, Forbidden, "bot.lua:1: this value belongs to the game");
        assert_eq!(seat.faults.len(), seat.decisions.len(), "{write}");
    }
}

#[test]
fn a_bot_that_cannot_start_forfeits() {
    let load = |text: &str, part| {
        let seat = Harness::new(&SNAKE).alone(&lua(text), 1);
        has_fault(&seat, Load, part);
        assert_eq!(seat.forfeit, Some(0));
    };
    load("\nif 1 != 2 then end", "bot.lua:2: 'then' expected near '!'; Lua writes `~=`");
    load("local function decide(game) end", "remove the `local`");
    load("decide = 3", "there is no function `decide`");
    load("\nprint(game.me)", "bot.lua:2: attempt to index a nil value (global 'game'); `game` is");
    load("while true do end", "bot.lua:1: out of fuel while starting");
    load("\x1bLua", "attempt to load a binary chunk");
    load(&format!("x = {}1{}", "(".repeat(300), ")".repeat(300)), "nested too deeply");
    load(&format!("x = a{}", " or a".repeat(50_000)), "takes too long to compile");
    load(&" ".repeat(2 << 20), "a script may have 1024 KB");
}

#[test]
fn match_fuel_runs_down() {
    let mut harness = Harness::new(&SNAKE);
    harness.limits = Limits { fuel: 5000, match_fuel: Some(8000), ..harness.limits };
    let seat = harness
        .alone(&deciding("print(game.matchFuel > 5000, game.fuel < 5000) while true do end"), 1);
    assert_eq!((seat.log[0].text.as_str(), seat.fuel()), ("true\ttrue", 8000));
    assert!(
        seat.faults[1].kind == Fuel && seat.faults[1].message.contains("the match's 8000 units")
    );
}

#[test]
fn marks_reach_the_record() {
    let body = "game.draw('path', { at = { { x = 1, y = 2 }, { 3, 4 } }, fill = 'red' })";
    let seat = Harness::new(&SNAKE).alone(&deciding(body), 1);
    let point = |x, y| Value::Tuple(vec![Value::Int(x), Value::Int(y)]);
    let at = Value::Tuple(vec![point(1, 2), point(3, 4)]);
    assert_eq!(&*seat.marks[0].shape.kind, "path");
    assert_eq!(
        seat.marks[0].shape.attributes,
        [("at".into(), at), ("fill".into(), Value::symbol("red"))]
    );
    faults(&SNAKE, "local t = {} t[1] = t game.draw('disc', { at = t })", Error, "cannot be drawn");
}

#[test]
fn a_record_is_drawn_where_the_rules_would_draw_it() {
    let seat = Harness::new(&asm(ROOK)).alone(&deciding("game.draw('disc', { at = game.at })"), 1);
    assert_eq!(seat.marks[0].shape.attributes[0].1.to_string(), "(2, 5)");
}

#[test]
fn a_function_of_the_rules_may_share_a_name_with_the_api() {
    let game = asm("module Race
          seats 1
          public dynamic fuel : 0..3 = 3
          public fork = 7
          controlled burn : Seat -> 1..1
          agent for each Seat fuel := fuel - burn(self) end
          terminal = fuel = 0
          score(s) = 0
        end");
    prints(&game, "print(game.fuel, game._fuel > 3, game._fork, game.fork().fuel)", "3 true 7 3");
}
