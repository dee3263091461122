/** Tables as a dump declares them, and loading a dump. */
@NullMarked
package io.gangway.cli.dump;

import org.jspecify.annotations.NullMarked;
