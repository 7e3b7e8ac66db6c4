// The wording that several modules share.

/** The id under which the server lists the items in no cluster. */
export const unclusteredID = 0;

export const formatNumber = (number) => number.toLocaleString("en");

export const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

export function formatTitle(cluster) {
  return cluster.name || (cluster.id === unclusteredID ? "In no cluster" : `Cluster ${cluster.id}`);
}
