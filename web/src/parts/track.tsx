import type { ClassKey } from "../classes";
import type { Stretch } from "../route";

export interface Piece extends Stretch {
  color: ClassKey;
  title: string;
  href?: string;
}

/** Stretches of time on one line, as in a waterfall. They are for the pointer: a row's name is its link for the keys. */
export function Track({ axis, extent, pieces }: { axis: Stretch; extent?: Stretch; pieces: Piece[] }) {
  const share = (ns: number) => `${(100 * ns) / Math.max(1, axis.to - axis.from)}%`;
  const box = ({ from, to }: Stretch) => ({ left: share(from - axis.from), width: share(to - from) });
  return (
    <div class="track">
      {extent && <span class="extent" style={box(extent)} />}
      {pieces.map((piece) => (
        <a
          key={piece.from}
          class={`fill-${piece.color}`}
          style={box(piece)}
          href={piece.href}
          title={piece.title}
          tabIndex={-1}
        >
          <span hidden>{piece.title}</span>
        </a>
      ))}
    </div>
  );
}
