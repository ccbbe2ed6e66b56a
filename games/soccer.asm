-- Indoor soccer for two teams that see only what their players face. A bot
-- coaches a whole team, and the team with more goals wins.
--
-- Time passes in ticks. In each, a bot is asked once per player for an order,
-- both bots at once. Then all the players carry out their orders together, and
-- then the ball moves. It rebounds from the walls, so it is never out.
--
-- Lengths are whole centimetres, and (0, 0) is the centre spot. Red attacks the
-- goal in the east, and blue that in the west.
module Soccer
  use Simultaneous, Draw

  public param players : 1..7 = 5         -- per team; number 1 keeps the goal
  public param ticks : 2..10000 = 400     -- how long a match lasts
  public param sight : 0..5000 = 1600     -- how far a player sees
  seats red, blue
  fuel 200_000

  type Vector = (x : Int, y : Int)
  type Player = (team : Seat, number : 1..players)
  type Heading = 0..35                    -- tens of degrees: 0 is east, and 9 north
  type Act = enum { look, run, tackle, pass, shoot }
  type Order = (act : Act, heading : Heading)
  type Phase = enum { ordering, running, rolling }

  -- MEASURES. Speeds are per tick.

  public goalLine = 2000        -- the goals are this far east and west
  public sideLine = 1200        -- the side walls are this far north and south
  public post = 400             -- the posts are this far north and south
  public area = 600             -- how far from his goal's middle a keeper may use his hands
  public earshot = 400          -- within this, a player also notices what is behind him
  public runSpeed = 100         -- of a player without the ball
  public dribbleSpeed = 75      -- of the player with the ball
  public lungeSpeed = 150       -- of a player who tackles
  public passSpeed = 280        -- of a pass as it leaves the foot
  public shotSpeed = 480        -- of a shot as it leaves the foot
  public momentum = 92          -- the percentage of its speed that the ball keeps each tick
  recovery = 4                  -- the ticks that a player loses by a tackle that fails
  celebration = 5               -- the ticks between a goal and the kick-off

  -- GEOMETRY. Everything rounds towards zero, so that both halves of the pitch are alike.

  part(n, of, whole) = if n * of < 0 then -(-n * of / whole) else n * of / whole end
  scaled(v, of, whole) = Vector(part(v.x, of, whole), part(v.y, of, whole))
  dot(u, v) = u.x * v.x + u.y * v.y
  isNear(a, b, limit) = dot(a - b, a - b) <= limit * limit
  onPitch(v) = Vector(max(-goalLine, min(v.x, goalLine)), max(-sideLine, min(v.y, sideLine)))

  -- In thousandths.
  sine(h : Heading) =
    (if h < 18 then 1 else -1 end) *
    case 9 - abs(h mod 18 - 9)
      when 0 then 0 when 1 then 174 when 2 then 342 when 3 then 500 when 4 then 643
      when 5 then 766 when 6 then 866 when 7 then 940 when 8 then 985 else 1000
    end
  unit(h : Heading) = Vector(sine((h + 9) mod 36), sine(h))

  -- The vector of this length along a heading.
  public along(h : Heading, length : -10000..10000) : Vector = scaled(unit(h), length, 1000)

  -- 1 for the team that attacks to the east, and -1 for the other.
  public forward(s : Seat) = if s = red then 1 else -1 end

  -- The middle of the goal that a team defends.
  public goal(s : Seat) = Vector(-forward(s) * goalLine, 0)

  -- A team's players, by number.
  public squad(s : Seat) = { p in Player : p.team = s }

  -- Where a player stands at a kick-off: the keeper in goal, the others in pairs further up.
  public home(p : Player) : Vector =
    let pair = p.number / 2;
        side = if p.number mod 2 = 1 then -1 elseif p.number < players then 1 else 0 end in
      if p.number = 1 then forward(p.team) * Vector(150 - goalLine, 0)
      else forward(p.team) * Vector(1600 * pair / max(players / 2, 1) - goalLine, 500 * side) end
    end

  -- THE STATE

  public dynamic tick : 0..ticks = 0              -- how many ticks have passed
  public dynamic goals(s : Seat) : 0..ticks = 0   -- how many goals a team has scored
  public dynamic passes(s : Seat) : 0..ticks = 0  -- how many of its passes reached a team-mate
  public dynamic ballPos : Vector = (0, 0)        -- where the ball is; everybody knows
  public dynamic ballSpeed : Vector = (0, 0)      -- how far it will roll in this tick
  public dynamic holder : Player                  -- who has the ball, unless it is loose
  public dynamic scorer : Seat                    -- who has just scored, until the kick-off

  hidden dynamic place(p : Player) : Vector = home(p)        -- where a player is
  hidden dynamic facing(p : Player) : Heading = 0            -- where he looks
  hidden dynamic down(p : Player) : 0..recovery = 0          -- ticks until he is on his feet
  hidden dynamic told(p : Player) : Order = (look, 0)        -- his latest order

  dynamic phase : Phase = ordering
  dynamic shirt : 1..players = 1        -- the number of the players who are told next
  dynamic passer : Player               -- whose pass is under way
  dynamic opener : Seat                 -- who kicked off the first half
  dynamic restartAt : Int               -- the tick of the kick-off after a goal

  -- WHAT A TEAM SEES

  -- A player sees 60 degrees to either side, where the cosine is a half.
  notices(p, spot) =
    let gap = spot - place(p); ahead = dot(gap, unit(facing(p))) in
      isNear(spot, place(p), earshot) or
      isNear(spot, place(p), sight) and ahead > 0 and ahead * ahead >= 500 * 500 * dot(gap, gap)
    end
  watches(s, spot) = exists p in squad(s) : notices(p, spot)
  knows(s, p) = p.team = s or p in spotted(s)

  -- The opponents whose `place`, `facing` and `down` a team can read now.
  hidden dynamic spotted(s : Seat) : set of Player
  action lookAround(s) :=
    spotted(s) := { p in squad(next(s)) : p = holder or watches(s, place(p)) }

  visible spotted(s) to viewer when viewer = s
  visible place(p) to viewer when knows(viewer, p)
  visible facing(p) to viewer when knows(viewer, p)
  visible down(p) to viewer when knows(viewer, p)
  visible told(p) to viewer when viewer = p.team

  -- A look-ahead puts unseen opponents where the team is not looking, and invents their orders.
  guess for viewer
    seq
      forall p in squad(next(viewer)) do
        choose o in Order do told(p) := o end,
        if not knows(viewer, p) then
          choose x in -5..5, y in -3..3 with not watches(viewer, 400 * Vector(x, y)) do
            place(p) := 400 * Vector(x, y)
          end
        end
      end;
      lookAround(next(viewer))
    end
  end

  -- THE COACHES

  -- The player whom a team's bot is now asked about.
  public player(s : Seat) = Player(s, shirt)

  -- The order for `player(me)`, who turns to the heading whatever the act. Every order is legal.
  controlled order : Seat -> Order

  agent for each Seat while phase = ordering
    told(player(self)) := order(self)
  end

  -- THE PLAYERS. They may stand on the same spot; only the ball is fought over.

  action advance(p, speed) := place(p) := onPitch(place(p) + along(told(p).heading, speed))

  agent for each Player while phase = running
    if down(self) > 0 then
      down(self) := down(self) - 1
    else
      facing(self) := told(self).heading,
      case told(self).act
        when run then advance(self, if self = holder then dribbleSpeed else runSpeed end)
        when tackle then
          if self != holder then advance(self, lungeSpeed), down(self) := recovery end
      end
    end
  end

  -- THE BALL

  -- The holder keeps the ball in front of him, so he can shield it with his body.
  feet(p) = onPitch(place(p) + along(facing(p), 60))
  isLunging(p) = down(p) = recovery

  -- How near the ball must come for a player to take it. A fresh shot is hard to stop.
  reach(p) =
    if p.number = 1 and isNear(place(p), goal(p.team), area) then 130
    elseif isNear(ballSpeed, Vector(0, 0), passSpeed + 20) then 100
    else 60 end
  gap(p) = dot(place(p) - ballPos, place(p) - ballPos)
  canTake(p) = (down(p) = 0 or isLunging(p)) and isNear(place(p), ballPos, reach(p))

  -- The nearest of the rivals gets the ball. Lots settle a tie.
  action award(rivals) :=
    choose p in rivals with all q in rivals : gap(p) <= gap(q) do
      holder := p, down(p) := 0, ballPos := feet(p), ballSpeed := (0, 0), passer := undef,
      if passer != undef and passer != p and passer.team = p.team then
        passes(p.team) := passes(p.team) + 1
      end
    end

  action dribble :=
    seq
      ballPos := feet(holder);
      let tacklers = { p in squad(next(holder.team)) : isLunging(p) and canTake(p) } in
        if tacklers != {} then award(tacklers), down(holder) := recovery - 1 end
      end
    end

  -- A pass goes where it is aimed. A shot may go ten degrees astray.
  action kick(p) :=
    holder := undef, ballPos := feet(p),
    if told(p).act = pass then
      ballSpeed := along(facing(p), passSpeed), passer := p
    else
      choose slip in -1..1 do ballSpeed := along((facing(p) + slip) mod 36, shotSpeed) end
    end

  -- Mirrors a coordinate that has gone beyond a wall.
  rebound(n, wall) = if n > wall then 2 * wall - n elseif n < -wall then -2 * wall - n else n end

  action travel(to) :=
    if abs(to.x) > goalLine and abs(to.y) < post then
      let s = if to.x > 0 then red else blue end in
        goals(s) := goals(s) + 1, scorer := s, restartAt := tick + celebration, passer := undef,
        ballPos := (forward(s) * (goalLine + 100), to.y), ballSpeed := (0, 0)
      end
    else
      ballPos := (rebound(to.x, goalLine), rebound(to.y, sideLine)),
      ballSpeed := (if abs(to.x) > goalLine then -ballSpeed.x else ballSpeed.x end,
                    if abs(to.y) > sideLine then -ballSpeed.y else ballSpeed.y end)
    end

  -- A quarter of a tick's way, which is too short to jump past anybody.
  action rollOn(kicker) :=
    if holder = undef and scorer = undef then
      seq
        travel(ballPos + scaled(ballSpeed, 1, 4));
        if scorer = undef then award({ p in Player : p != kicker and canTake(p) }) end
      end
    end

  action roll(kicker) :=
    seq
      rollOn(kicker); rollOn(kicker); rollOn(kicker); rollOn(kicker);
      ballSpeed := scaled(ballSpeed, momentum, 100)
    end

  -- Everybody goes home, but for the player who starts with the ball on the centre spot.
  action kickOff(s) :=
    let taker = Player(s, players) in
      forall p in Player do
        place(p) := if p = taker then Vector(-60 * forward(s), 0) else home(p) end,
        facing(p) := if p.team = red then 0 else 18 end,
        down(p) := 0
      end,
      holder := taker, ballPos := (0, 0), ballSpeed := (0, 0), passer := undef, scorer := undef
    end

  agent ball while phase = rolling
    tick := tick + 1,
    if tick = ticks / 2 then kickOff(next(opener))
    elseif scorer != undef then
      if tick = restartAt then kickOff(next(scorer)) end
    elseif holder != undef and told(holder).act not in {pass, shoot} then dribble
    else
      let kicker = holder in
        seq if kicker != undef then kick(kicker) end; roll(kicker) end
      end
    end
  end

  -- THE MATCH

  init
    seq
      choose s in Seat do opener := s, kickOff(s) end;
      forall s in Seat do lookAround(s) end
    end
  end

  after step
    if phase = ordering and shirt < players then shirt := shirt + 1
    else phase := next(phase), shirt := 1 end,
    if phase = rolling then forall s in Seat do lookAround(s) end end
  end

  invariant holder = undef or down(holder) = 0, "a player on the ground cannot hold the ball"

  terminal = tick = ticks
  ending = "full time"
  score(s) = goals(s)

  -- DRAWING

  chalk = "#e8f5e0"

  action drawEnd(s) :=
    let back = goal(s) - Vector(forward(s) * 170, 0) in
      drawSector(goal(s), chalk, 2 * area, facing: (forward(s), 0), angle: 180, opacity: 18),
      drawBox(goal(s) + (0, post), s, size: 0, to: back - (0, post), opacity: 55),
      forall y in -4..4 do
        drawLine(goal(s) + (0, y * post / 5), back + (0, y * post / 5), chalk, 4, opacity: 40)
      end,
      drawOutline(goal(s) + (0, post), back - (0, post), "white", size: 0, width: 16)
    end

  action drawPitch :=
    drawBoard((goalLine + 200, sideLine + 50), "#16301f", "plain", pace: players + 2,
              corner: (-goalLine - 200, -sideLine - 50), unit: 100),
    forall n in -5..4 do
      drawBox((n * goalLine / 5, -sideLine), if n mod 2 = 0 then "grass" else "#31894e" end,
              size: 0, to: ((n + 1) * goalLine / 5, sideLine))
    end,
    drawLine((0, -sideLine), (0, sideLine), chalk, size: 10, opacity: 70),
    drawRing((0, 0), chalk, size: 700, width: 10, opacity: 70),
    forall s in Seat do drawEnd(s) end,
    drawOutline((-goalLine, -sideLine), (goalLine, sideLine), chalk, size: 0, width: 12)

  -- A team's view shows how far its players see, and the referee's only where they look.
  action drawSight(p) :=
    drawSector(place(p), "white", if viewer = undef then 520 else 2 * sight end, p,
               facing: unit(facing(p)), angle: 120, opacity: 7)

  observer
    drawPitch,
    forall p in Player with viewer = undef or viewer = p.team do drawSight(p) end,
    if holder != undef then drawRing(place(holder), "gold", 200, holder, width: 16) end,
    forall p in Player with viewer = undef or knows(viewer, p) do
      drawPiece(place(p), p.team, size: if down(p) = 0 then 150 else 105 end, id: p,
                text: p.number, facing: unit(facing(p)))
    end,
    drawPath((ballPos, ballPos - ballSpeed), "white", 60, "ball", opacity: 35, taper: 90),
    drawBall(ballPos, "white", 96, "ball", facing: unit((ballPos.x + ballPos.y) / 40 mod 36)),
    if scorer != undef then
      drawText((20, -20), "GOAL!", "black", size: 600, opacity: 50),
      drawText((0, 0), "GOAL!", "gold", size: 600),
      drawEvent((scorer, " scores: ", goals(red), " – ", goals(blue)), scorer)
    end,
    drawCaption(("red ", goals(red), " – ", goals(blue), " blue  ·  ", 90 * tick / ticks, "′"))
  end
end
