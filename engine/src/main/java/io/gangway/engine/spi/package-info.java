/** What Gangway's own modules need of a store beyond the public API. A {@code Store} is cast to these. */
@NullMarked
package io.gangway.engine.spi;

import org.jspecify.annotations.NullMarked;
