/** The command line of the measurements. */
@NullMarked
package io.gangway.jmh;

import org.jspecify.annotations.NullMarked;
