/** Keys, ordered sources, settings and errors: what every part of the engine shares. */
@NullMarked
package io.gangway.engine.common;

import org.jspecify.annotations.NullMarked;
