/** The store, by stored key: its directory, its recovery, and the assembly of its parts. */
@NullMarked
package io.gangway.engine;

import org.jspecify.annotations.NullMarked;
