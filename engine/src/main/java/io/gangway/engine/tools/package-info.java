/** The name under which programs on the class path called salvage in release 0.1.0. */
@NullMarked
package io.gangway.engine.tools;

import org.jspecify.annotations.NullMarked;
