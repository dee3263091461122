/** Gangway and Derby in one Narayana transaction. */
@NullMarked
package io.gangway.examples.narayana;

import org.jspecify.annotations.NullMarked;
