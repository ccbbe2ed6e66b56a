-- One agent steps at a time. Between two steps of one agent, every other
-- active agent steps exactly once.
module Fair
  -- The agent whose turn it is.
  public dynamic current : Agent = min(Agent)

  acting = {current}

  action passTurn :=
    let everyone = { a in Agent : active(a) };
        later = everyone & { a in Agent : a > current } in
      if everyone != {} then
        current := min(if later != {} then later else everyone end)
      end
    end

  init if not active(current) then passTurn end end
  after step passTurn end
end
