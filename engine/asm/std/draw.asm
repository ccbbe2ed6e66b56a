-- Shapes for the observer.
module Draw
  public action drawBoard(to, fill = undef, pattern = undef, pace = undef, corner = undef, unit = undef, speed = undef) :=
    draw board(to: to, fill: fill, pattern: pattern, pace: pace, corner: corner, unit: unit, speed: speed)
  public action drawCamera(turn, tilt, zoom = undef) :=
    draw camera(turn: turn, tilt: tilt, zoom: zoom)
  public action drawCaption(text) :=
    draw caption(text: text)
  public action drawEvent(text, fill = undef) :=
    draw event(text: text, fill: fill)
  public action drawDisc(at, fill = undef, size = undef, id = undef, text = undef, opacity = undef) :=
    draw disc(at: at, fill: fill, size: size, id: id, text: text, opacity: opacity)
  public action drawBox(at, fill = undef, size = undef, id = undef, text = undef, opacity = undef, to = undef) :=
    draw box(at: at, fill: fill, size: size, id: id, text: text, opacity: opacity, to: to)
  public action drawPiece(at, fill = undef, size = undef, id = undef, text = undef, facing = undef, enter = undef) :=
    draw piece(at: at, fill: fill, size: size, id: id, text: text, facing: facing, enter: enter)
  public action drawFace(at, fill = undef, size = undef, id = undef, facing = undef, tongue = undef) :=
    draw face(at: at, fill: fill, size: size, id: id, facing: facing, tongue: tongue)
  public action drawCard(at, fill = undef, size = undef, id = undef, text = undef, enter = undef) :=
    draw card(at: at, fill: fill, size: size, id: id, text: text, enter: enter)
  public action drawBall(at, fill = undef, size = undef, id = undef, facing = undef) :=
    draw ball(at: at, fill: fill, size: size, id: id, facing: facing)
  public action drawSector(at, fill = undef, size = undef, id = undef, opacity = undef, facing = undef, angle = undef) :=
    draw sector(at: at, fill: fill, size: size, id: id, opacity: opacity, facing: facing, angle: angle)
  public action drawStar(at, fill = undef, size = undef, id = undef) :=
    draw star(at: at, fill: fill, size: size, id: id)
  public action drawCross(at, fill = undef, size = undef, id = undef) :=
    draw cross(at: at, fill: fill, size: size, id: id)
  public action drawRing(at, fill = undef, size = undef, id = undef, opacity = undef, width = undef) :=
    draw ring(at: at, fill: fill, size: size, id: id, opacity: opacity, width: width)
  public action drawOutline(at, to, fill = undef, size = undef, id = undef, opacity = undef, width = undef) :=
    draw outline(at: at, to: to, fill: fill, size: size, id: id, opacity: opacity, width: width)
  public action drawPath(at, fill = undef, size = undef, id = undef, opacity = undef, taper = undef) :=
    draw path(at: at, fill: fill, size: size, id: id, opacity: opacity, taper: taper)
  public action drawLine(at, to, fill = undef, size = undef, id = undef, opacity = undef) :=
    draw line(at: at, to: to, fill: fill, size: size, id: id, opacity: opacity)
  public action drawArrow(at, to, fill = undef, size = undef, id = undef, opacity = undef) :=
    draw arrow(at: at, to: to, fill: fill, size: size, id: id, opacity: opacity)
  public action drawText(at, text, fill = undef, size = undef, id = undef, opacity = undef) :=
    draw text(at: at, text: text, fill: fill, size: size, id: id, opacity: opacity)
end
