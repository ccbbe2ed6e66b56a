//! Fuel and memory bound everything that a Lua bot can do.

use agon_core::FaultKind::{Error, Fuel, Memory};
use agon_core::Limits;

use crate::support::*;

#[test]
fn nothing_catches_or_outlives_the_end_of_fuel() {
    for escape in [
        "spin()",
        "pcall(spin)",
        "do return pcall(spin) end",
        "xpcall(spin, spin)",
        "xpcall(error, spin)",
        "coroutine.resume(coroutine.create(spin))",
        "local _ <close> = setmetatable({}, { __close = function() print('closed') end }) spin()",
        "setmetatable({}, { __gc = spin }) collectgarbage()",
        "table.sort({ spin, spin, spin }, pcall)",
        "load(spin)",
        "tostring(setmetatable({}, { __tostring = spin }))",
    ] {
        let body = format!("local function spin() while true do end end {escape} print('escaped')");
        let seat = Harness::new(&SNAKE).alone(&deciding(&body), 1);
        has_fault(&seat, Fuel, "bot.lua:1: out of fuel");
        assert_eq!((seat.log.len(), seat.decisions[0]), (0, Limits::DEFAULT.fuel), "{escape}");
    }
}

#[test]
fn one_endless_call_is_stopped() {
    for call in [
        "('a'):rep(300):find('.-.-.-.-.-.-b')",
        "('a'):rep(1e6):find(('a'):rep(5e5) .. 'b', 1, true)",
        "('('):rep(1e6):find('%b()')",
        "('a'):rep(1e5):gsub('', ('%0'):rep(1e5))",
        "table.move({}, 1, 1 << 60, 2)",
        "table.insert(setmetatable({}, { __len = function() return 1 << 60 end }), 1, 0)",
        "table.concat(setmetatable({}, { __index = table.concat }), '', 1, 1 << 60)",
        "load(os.time)",
        "load('x = a' .. (' or a'):rep(5e4))",
        "(function() local t = {} setmetatable(t, { __call = t })() end)()",
    ] {
        faults(&SNAKE, &format!("local _ = {call} local _ = 1"), Fuel, "bot.lua:1: out of fuel");
    }
}

/// Each piece of work takes about 100,000 steps of C, for one or two instructions.
#[test]
fn work_is_charged_by_its_size() {
    let long = "local a, b = ('1'):rep(1e5), ('1'):rep(1e5)";
    let list = "local t = {} for i = 1, 1e5 do t[i] = i end";
    let emptied = &format!("{list} for i = 1, 1e5 do t[i] = nil end");
    let deep = "local function deep(n, f) if n == 0 then f() else deep(n - 1, f) end end";
    let mut harness = Harness::new(&SNAKE);
    harness.limits.fuel = 100_000_000;
    for (set_up, work) in [
        (long, "local _ = a == b"),
        (long, "local _ = a < b"),
        (long, "local _ = a .. b"),
        (long, "tonumber(a)"),
        (long, "tonumber(a, 2)"),
        (long, "a:upper()"),
        (long, "string.rep('a', 1e5)"),
        (long, "a:byte(1, -1)"),
        (long, "a:find('2', 1, true)"),
        (long, "a:match('^1*')"),
        (long, "('%.1s'):format(a)"),
        (long, "utf8.len(a)"),
        (long, "utf8.offset(a, 99999)"),
        (long, "print(a)"),
        (long, "pcall(string.unpack, 'z', a)"),
        ("local a = (' '):rep(1e5)", "string.packsize(a)"),
        ("local a = (' '):rep(1e5)", "load(a)"),
        (list, "table.unpack(t)"),
        (list, "table.remove(t, 1)"),
        ("local t = {} for i = 1, 2e4 do t[i] = i end", "collectgarbage()"),
        (emptied, "next(t)"),
        ("for i = 1, 1e5 do _G[i] = i end", "pcall(rawlen)"),
        ("local t = {} for i = 1, 4000 do t[i * 4095] = 1 end", "local _ = t[-4095 + 4095]"),
        (
            "local f = load(('if a then a = 1 end '):rep(3e4) .. 'a.b = 1', 'f', 't', {})",
            "pcall(f)",
        ),
        (deep, "deep(1e5, function() before = game.fuel pcall(error) after = game.fuel end)"),
    ] {
        let body = format!(
            "{set_up} after, before = nil, game.fuel; {work} after = after or game.fuel
             print(before - after)"
        );
        let seat = harness.alone(&deciding(&body), 1);
        assert_eq!(seat.faults, []);
        let cost: u64 = seat.log.last().unwrap().text.parse().unwrap();
        assert!(cost >= 3000, "{work} costs {cost}");
    }
}

#[test]
fn an_instruction_costs_one_unit() {
    let cost = |rounds: u32| {
        let bot = deciding(&format!("local n = 0 for i = 1, {rounds} do n = i end"));
        Harness::new(&SNAKE).alone(&bot, 1).decisions[0]
    };
    assert_eq!(cost(2000) - cost(1000), 2000);
}

/// These numbers are part of the tariff, and follow from `lua/sizes.h` on every machine.
#[test]
fn each_kind_of_object_has_a_fixed_size() {
    for (object, bytes) in [
        ("{}", 64),
        ("{ 1, 2, 3 }", 64 + 3 * 16),
        ("{ x = 1, y = 2 }", 64 + 2 * 24),
        ("('x'):rep(100)", 32 + 101),
        ("function() return game end", 32 + 8 + 40),
        ("coroutine.create(print)", 224 + 45 * 16),
    ] {
        let body = format!(
            "local count = collectgarbage string.rep('', 1) count('count') local before = count('count')
             local _ = {object} print((count('count') - before) * 1024 // 1 | 0)"
        );
        prints(&SNAKE, &body, &bytes.to_string());
    }
    prints(&SNAKE, "print(string.packsize('!bTl'), #string.pack('s', ''))", "24 8");
}

/// The count includes the timing of collections, which empty the weak table.
#[test]
fn fuel_is_the_same_everywhere() {
    let body = "
        local weak, kept = setmetatable({}, { __mode = 'v' }), {}
        for i = 1, 1500 do
          local words = coroutine.wrap(function()
            for word in ('a b '):rep(400):gmatch('%a') do coroutine.yield(word .. i) end
          end)
          weak[i], kept[words()] = {}, load('return ' .. i)
          for _ in pairs(weak) do end
        end";
    let seat = small_memory().alone(&deciding(body), 1);
    assert_eq!((&seat.faults[..], seat.decisions[0]), (&[][..], 1_124_056));
}

fn small_memory() -> Harness {
    let mut harness = Harness::new(&SNAKE);
    harness.limits = Limits { memory: 2 << 20, fuel: 50_000_000, ..harness.limits };
    harness
}

#[test]
fn memory_has_a_total_cap() {
    for hoard in [
        "local s = ('x'):rep(1e9)",
        "local t = {} for i = 1, 1e9 do t[i] = i end",
        "local t while true do t = { t } end",
        "local t = {} while true do t[#t + 1] = coroutine.create(print) end",
        "local t = {} while true do t[#t + 1] = game.fork() end",
        "local t = {} for x = 1, 1e9 do t[x] = game.newPosition({ x = x, y = 0 }, 'east') end",
        "local function f() return 1 + f() end f()",
    ] {
        let seat = small_memory().alone(&deciding(hoard), 1);
        has_fault(&seat, Memory, "bot.lua:1: out of memory: a bot may hold 2 MB");
    }
}

#[test]
fn garbage_does_not_count() {
    let body = "
        kept = kept or {}
        for i = 1, 12 do kept[i] = kept[i] or ('x'):rep(1e5) end
        local p = { x = 0, y = 0 }
        for i = 1, 5e4 do local _ = { game.fork(), i .. '' } p = game.newPosition(p, 'east') end
        print(p.x)";
    assert_eq!(printed(&small_memory().alone(&deciding(body), 1)), "50000");
}

#[test]
fn recursion_is_deep_but_bounded() {
    prints(
        &SNAKE,
        "local function f(n) return n == 0 and 0 or 1 + f(n - 1) end print(f(2e4 // 1))",
        "20000",
    );
    let through_c = "local function f() ('x'):gsub('.', f) end f()";
    faults(&SNAKE, through_c, Error, "does a function call itself without end?");
}

#[test]
fn a_member_may_be_the_handler_of_its_own_error() {
    prints(&SNAKE, "print((xpcall(game.size, game.size))) collectgarbage()", "false");
}

#[test]
fn logs_and_faults_are_capped() {
    let body =
        "game.move = 'east' while true do print(('x'):rep(5000)) pcall(rawset, game, 1, 1) end";
    let seat = Harness::new(&SNAKE).alone(&deciding(body), 1);
    let bytes: usize = seat.log.iter().map(|line| line.text.len()).sum();
    assert!(
        bytes > Limits::LOG_BYTES / 2
            && bytes < Limits::LOG_BYTES + 4 * Limits::LOG_BYTES_BEFORE_FAULT
    );
    assert_eq!(seat.faults.len(), seat.decisions.len());
}
