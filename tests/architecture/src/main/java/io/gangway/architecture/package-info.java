/** Tests of which package may use which. */
package io.gangway.architecture;
