/** Taking back what a command has made, when it fails or is interrupted. */
@NullMarked
package io.gangway.cli.cleanup;

import org.jspecify.annotations.NullMarked;
