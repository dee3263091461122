/** The heap that the stores of a JVM share: who holds how much, and what gives way when it is short. */
@NullMarked
package io.gangway.engine.memory;

import org.jspecify.annotations.NullMarked;
