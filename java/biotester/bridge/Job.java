package biotester.bridge;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Work that runs plug-in code. It runs on a Java thread while Python waits in short spells, so Ctrl-C reaches Python
 * even during a call that never returns. That thread is a daemon, and so are the threads that plug-ins start from it.
 */
public final class Job {
  private static final long STACK_BYTES = 64L << 20; // LBJ's classifiers recurse along a sentence
  private static ExecutorService worker = newWorker();

  private final Future<?> future;
  public Object value;
  public Failure failure;

  Job(Callable<?> work) {
    future = worker.submit(() -> {
      Thread.currentThread().setContextClassLoader(Classes.LOADER);
      ExitGuard.now = new ExitGuard();
      return work.call();
    });
  }

  private static ExecutorService newWorker() {
    return Executors.newSingleThreadExecutor(work -> {
      Thread thread = new Thread(null, work, "biotester", STACK_BYTES);
      thread.setDaemon(true);
      return thread;
    });
  }

  /** Whether the work has ended, with either a value or a failure. */
  public boolean waitFor(long milliseconds) {
    try {
      value = future.get(milliseconds, TimeUnit.MILLISECONDS);
    } catch (TimeoutException unfinished) {
      return false;
    } catch (InterruptedException closing) {
      return false; // JPype interrupts waiting threads as the JVM shuts down, before ExitGuard has had its say
    } catch (ExecutionException thrown) {
      failure = Failure.of(null, thrown.getCause());
    }
    return true;
  }

  /** Gives up on the work. Later jobs get a new thread, in case this one ignores the interrupt. */
  public void abandon() {
    worker.shutdownNow();
    worker = newWorker();
  }
}
