package io.keyjournal.index;

import io.keyjournal.index.store.Json;
import io.keyjournal.index.store.Partition;
import io.keyjournal.schemas.operation.BadInputException;
import io.keyjournal.schemas.operation.CancelledException;
import io.keyjournal.schemas.operation.Causes;
import io.keyjournal.schemas.operation.UnavailableException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/**
 * Puts a question to partitions, here or on the nodes that own them. Each call names its
 * partitions, and a node that lacks one refuses, so an answer is whole or there is none.
 */
final class Cluster {
  /** The application names the store's format and the journal, so both nodes mean one index. */
  record Call(String application, List<Integer> partitions, Question<?> question) {}

  private final Node node;
  private final Peers peers;
  private final Executor scans;
  private final Executor calls;

  Cluster(Node node, Peers peers, Executor scans, Executor calls) {
    this.node = node;
    this.peers = peers;
    this.scans = scans;
    this.calls = calls;
  }

  int partitions() {
    return node.running().partitions().total();
  }

  /** The answer of every partition, in their order. */
  <A> List<A> askAll(Question<A> question) {
    return ask(IntStream.range(0, partitions()).boxed().toList(), question);
  }

  <A> A askOne(int partition, Question<A> question) {
    return ask(List.of(partition), question).get(0);
  }

  private <A> List<A> ask(List<Integer> partitions, Question<A> question) {
    Application application = node.running();
    Map<String, List<Integer>> elsewhere = new HashMap<>();
    for (int partition : partitions) {
      application
          .otherOwnerOf(partition)
          .ifPresent(
              owner -> elsewhere.computeIfAbsent(owner, o -> new ArrayList<>()).add(partition));
    }
    Map<Integer, Future<A>> remote = new HashMap<>();
    elsewhere.forEach(
        (owner, owned) -> {
          Call call = new Call(application.id(), owned, question);
          CompletableFuture<A[]> answers =
              CompletableFuture.supplyAsync(() -> call(owner, call, question.answersType()), calls);
          owned.forEach(p -> remote.put(p, answers.thenApply(all -> all[owned.indexOf(p)])));
        });
    return awaitAll(
        partitions.stream()
            .map(p -> remote.containsKey(p) ? remote.get(p) : askHere(p, question))
            .toList());
  }

  private <A> A[] call(String owner, Call call, Class<A[]> answersType) {
    try {
      return Json.read(peers.call(owner, Json.write(call)), answersType);
    } catch (IOException e) {
      throw new UnavailableException("the index node " + owner + " gave no readable answer", e);
    }
  }

  /** Answers another node's call. */
  byte[] answer(byte[] request) {
    Call call;
    try {
      call = Json.read(request, Call.class);
    } catch (IOException e) {
      throw new BadInputException("this is not a call of an index node", e);
    }
    if (!node.running().id().equals(call.application)) {
      throw new UnavailableException("the nodes differ in their pool, journal or store format");
    }
    return Json.write(answerHere(call.partitions, call.question));
  }

  private <A> List<A> answerHere(List<Integer> partitions, Question<A> question) {
    return awaitAll(partitions.stream().map(p -> askHere(p, question)).toList());
  }

  private <A> Future<A> askHere(int number, Question<A> question) {
    Partition partition = node.serving(number);
    if (question.needsCurrent() && partition.standing().currentAsOf().isEmpty()) {
      throw catchingUp();
    }
    return question.scansAll()
        ? CompletableFuture.supplyAsync(() -> question.answer(partition, scans), calls)
        : CompletableFuture.completedFuture(question.answer(partition, scans));
  }

  static UnavailableException catchingUp() {
    return new UnavailableException("the index is catching up with the journal");
  }

  private static <A> List<A> awaitAll(List<Future<A>> answers) {
    List<A> all = new ArrayList<>();
    try {
      for (Future<A> answer : answers) {
        all.add(answer.get());
      }
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new UnavailableException("the index: " + Causes.describe(e), e);
    }
    return all;
  }
}
