package io.gangway.engine.spi;

/** A store that can be watched. */
public interface Monitored {
    Monitor monitor();
}
