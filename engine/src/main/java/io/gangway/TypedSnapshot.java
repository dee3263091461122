package io.gangway;

import io.gangway.engine.Engine;
import io.gangway.engine.view.Pin;

/** A {@link Snapshot} over a pin. */
final class TypedSnapshot extends TypedReads implements Snapshot {
    private final Pin pin;

    TypedSnapshot(Engine engine, Pin pin) {
        super(engine, pin);
        this.pin = pin;
    }

    @Override
    public void close() {
        pin.close();
    }
}
