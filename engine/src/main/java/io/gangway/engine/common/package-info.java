/** Keys, ordered sources, the record format and errors: what every layer of the engine shares. */
@NullMarked
package io.gangway.engine.common;

import org.jspecify.annotations.NullMarked;
