-- Runs one of three algorithms in each decision, and prints its result.
module Algorithms
  dynamic side : Int
  dynamic distance(cell : 0..399) : Int
  dynamic queue(place : 0..399) : Int
  dynamic items(place : 0..199) : Int
  dynamic first : Int
  dynamic last : Int
  dynamic item : Int

  dx(d : 0..3) = case d when 1 then 1 when 3 then -1 else 0 end
  dy(d : 0..3) = case d when 0 then 1 when 2 then -1 else 0 end

  action visit(from, x, y) :=
    if x >= 0 and x < side and y >= 0 and y < side and distance(y * side + x) < 0 then
      distance(y * side + x) := distance(from) + 1, queue(last) := y * side + x, last := last + 1
    end

  action step(from, d) := visit(from, from mod side + dx(d), from / side + dy(d))

  action breadthFirst :=
    seq
      forall c in 1..side * side - 1 do distance(c) := -1 end,
      distance(0) := 0, queue(0) := 0, first := 0, last := 1;
      while first < last do
        let from = queue(first) in
          seq step(from, 0); step(from, 1); step(from, 2); step(from, 3); first := first + 1 end
        end
      end;
      print(distance(side * side - 1))
    end

  action insertionSort(length) :=
    seq
      forall i in 0..length - 1 do items(i) := i * 7919 mod 1009 end, first := 1;
      while first < length do
        seq
          item := items(first), last := first;
          while last > 0 and items(last - 1) > item do
            items(last) := items(last - 1), last := last - 1
          end;
          items(last) := item, first := first + 1
        end
      end;
      print(items(length / 2))
    end

  minimax(sticks : Int) : Int =
    if sticks = 0 then -1 else max taken in 1..3 with taken <= sticks : -minimax(sticks - taken) end

  agent decide
    seq
      side := width;
      case turns(self)
        when 0 then breadthFirst
        when 1 then insertionSort(side * 10)
        else print(minimax(side - 7))
      end
    end
  end
end
