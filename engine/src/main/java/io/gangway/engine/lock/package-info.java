/** Key locks, and the claims of prepared transactions. Everything here is guarded by the commit lock. */
@NullMarked
package io.gangway.engine.lock;

import org.jspecify.annotations.NullMarked;
