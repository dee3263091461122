package io.gangway.engine.admin;

/** A store that has an {@link Admin}. Every {@code Store} does, though the public API does not say so. */
public interface Administered {
    Admin admin();
}
